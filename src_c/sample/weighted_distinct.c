/* Rejection sampling within bands of weights (Matias, Vitter and Ni, 1993). weights.h explains the
 * intervals. Here all items of a band have intervals of one length, so finding a point's item is a
 * short walk over the bands and a shift, and taking an item out changes one count. */
#include "sample/weighted_distinct.h"

#include "runtime/memory.h"

/* When the intervals add up to less than this, they are rescaled so that rejections stay rare. */
#define LEAST_TOTAL (UINT64_C(1) << 50)

/* The first attempts of each draw get their random numbers in vectors, a batch at a time. */
enum { BATCHED_ATTEMPTS = 2 };

/* The items that have not been drawn yet. */
typedef struct {
    nds_random stream;
    nds_weights weights;
    int64_t *lists[NDS_EXPONENTS]; /* the items of each band, by its exponent */
    int heaviest;                  /* the first band that is not empty */
    int64_t unit_exponent;
    uint64_t total; /* the length of all intervals */
    nds_word_buffer ready[BATCHED_ATTEMPTS];
} population;

/* A counting sort by band. The items of weight zero go last, and are never looked at. */
static void list_items(population *left, int64_t *items) {
    const nds_weights *weights = &left->weights;
    int64_t *end = items;
    for (int band = 0; band < weights->band_count; band++) {
        left->lists[weights->bands[band].exponent] = end += weights->bands[band].count;
    }
    left->lists[0] = items + left->stream.n;
    for (int64_t i = left->stream.n - 1; i >= 0; i--) {
        *--left->lists[nds_band_exponent(weights->values[i])] = i;
    }
}

/* The interval of each item of the band has the length 2**this. */
NDS_INLINE int64_t interval_bits(const population *left, const nds_band *band) {
    return nds_max(band->exponent - left->unit_exponent, 0);
}

static void rescale(population *left) {
    const nds_band *bands = left->weights.bands + left->heaviest;
    int count = left->weights.band_count - left->heaviest;
    left->unit_exponent = nds_unit_exponent(bands, count);
    left->total = 0;
    for (const nds_band *band = bands; band < bands + count; band++) {
        left->total += (uint64_t)band->count << interval_bits(left, band);
    }
}

/* Makes one attempt. Takes out and returns its item, or returns -1 if it is rejected. */
NDS_INLINE int64_t try_to_take(population *left, int64_t draw, uint32_t attempt, uint64_t pair) {
    if (NDS_UNLIKELY(!nds_is_fair(pair, left->total))) {
        return -1;
    }
    uint64_t point = nds_multiply_high(pair, left->total);
    nds_band *band = left->weights.bands + left->heaviest;
    for (uint64_t span; point >= (span = (uint64_t)band->count << interval_bits(left, band));) {
        point -= span;
        band++;
    }
    uint64_t length = UINT64_C(1) << interval_bits(left, band);
    int64_t *list = left->lists[band->exponent],
            *place = list + (point >> interval_bits(left, band));
    int64_t item = *place;
    uint64_t offset = point & (length - 1);
    /* A weight fills over half of its interval, so a low offset is accepted without reading it. */
    if (offset >= length / 2 &&
        !nds_is_accepted(left->stream, draw, attempt, offset,
                         nds_scale_weight(left->weights.values[item], left->unit_exponent))) {
        return -1;
    }
    *place = list[--band->count];
    left->total -= length;
    return item;
}

static void take_batch(population *left, int64_t first, int64_t count, int64_t *out) {
    const uint32_t *ready[BATCHED_ATTEMPTS];
    for (uint32_t attempt = 0; attempt < BATCHED_ATTEMPTS; attempt++) {
        ready[attempt] =
            nds_random_words(left->stream, 2 * first, 2 * count, attempt, left->ready + attempt);
    }
    for (int64_t i = 0; i < count; i++) {
        while (left->weights.bands[left->heaviest].count == 0) {
            left->heaviest++;
        }
        if (left->total < LEAST_TOTAL) {
            rescale(left);
        }
        int64_t item = -1;
        for (uint32_t attempt = 0; item < 0; attempt++) {
            uint64_t pair = attempt < BATCHED_ATTEMPTS
                                ? nds_pair_at(ready[attempt], i)
                                : nds_random_pair(left->stream, first + i, attempt);
            item = try_to_take(left, first + i, attempt, pair);
        }
        out[i] = item;
    }
}

static nds_status take_all(population *left, int64_t size, int64_t *out) {
    int64_t *items = nds_allocate(left->stream.n, sizeof *items);
    if (!items) {
        return NDS_NO_MEMORY;
    }
    list_items(left, items);
    left->heaviest = 0;
    left->total = 0; /* This makes the first draw call rescale(). */
    for (int64_t first = 0; first < size; first += NDS_BATCH) {
        take_batch(left, first, nds_min(NDS_BATCH, size - first), out + first);
    }
    nds_free(items);
    return NDS_OK;
}

nds_status nds_draw_weighted_distinct(const nds_view *weights, int64_t size, uint64_t key,
                                      int64_t *out, nds_fault *fault) {
    population *left = nds_allocate(1, sizeof *left);
    if (!left) {
        return NDS_NO_MEMORY;
    }
    left->stream = (nds_random){key, weights->walk.size, NDS_USE_WEIGHTED_DISTINCT};
    nds_status status = nds_weights_read(&left->weights, weights, nds_max(size, 1), fault);
    if (status == NDS_OK) {
        status = take_all(left, size, out);
        nds_free(left->weights.values);
    }
    nds_free(left);
    return status;
}
