/* All items of a band hold equally many tickets, so finding a ticket's owner is a short walk over
 * the bands, and taking an item out changes one count. */
#include "sample/urn.h"

#include "runtime/memory.h"

#define FEWEST_TICKETS (UINT64_C(1) << 50)

/* The attempts whose pairs are worked out ahead, in vectors. */
enum { READY_ATTEMPTS = 2 };

typedef struct {
    nds_source source;
    nds_weights weights;
    int64_t *lists[NDS_LEVELS]; /* for each level that has a band, its items */
    int heaviest;               /* the first band that is not empty */
    int64_t unit;
    uint64_t total;
    nds_word_buffer ready[READY_ATTEMPTS];
} urn;

static void list_items(urn *from, int64_t *items) {
    const nds_weights *weights = &from->weights;
    int64_t *end = items;
    for (int band = 0; band < weights->band_count; band++) {
        from->lists[weights->bands[band].level] = end += weights->bands[band].count;
    }
    from->lists[0] = items + from->source.n;
    for (int64_t i = from->source.n - 1; i >= 0; i--) {
        *--from->lists[nds_level_of(weights->values[i])] = i;
    }
}

/* Each item of the band holds 2**this tickets. */
NDS_INLINE int64_t ticket_bits(const urn *from, const nds_band *band) {
    return nds_max(band->level - from->unit, 0);
}

static void rescale(urn *from) {
    const nds_band *bands = from->weights.bands + from->heaviest;
    int count = from->weights.band_count - from->heaviest;
    from->unit = nds_unit_level(bands, count);
    from->total = 0;
    for (const nds_band *band = bands; band < bands + count; band++) {
        from->total += (uint64_t)band->count << ticket_bits(from, band);
    }
}

/* Returns the item that an attempt takes out, or -1. */
NDS_INLINE int64_t try_to_take(urn *from, int64_t draw, uint32_t attempt, uint64_t pair) {
    if (NDS_UNLIKELY(!nds_is_fair(pair, from->total))) {
        return -1;
    }
    uint64_t ticket = nds_multiply_high(pair, from->total);
    nds_band *band = from->weights.bands + from->heaviest;
    for (uint64_t held; ticket >= (held = (uint64_t)band->count << ticket_bits(from, band));) {
        ticket -= held;
        band++;
    }
    uint64_t each = UINT64_C(1) << ticket_bits(from, band);
    int64_t *list = from->lists[band->level], *place = list + (ticket >> ticket_bits(from, band));
    int64_t item = *place;
    ticket &= each - 1;
    /* A weight is over half of its level, so the lower tickets win without a look at it. */
    if (ticket >= each / 2 &&
        !nds_ticket_wins(from->source, draw, attempt, ticket,
                         nds_worth_of(from->weights.values[item], from->unit))) {
        return -1;
    }
    *place = list[--band->count];
    from->total -= each;
    return item;
}

static void take_batch(urn *from, int64_t first, int64_t count, int64_t *out) {
    const uint32_t *ready[READY_ATTEMPTS];
    for (uint32_t attempt = 0; attempt < READY_ATTEMPTS; attempt++) {
        ready[attempt] =
            nds_source_words(from->source, 2 * first, 2 * count, attempt, from->ready + attempt);
    }
    for (int64_t i = 0; i < count; i++) {
        while (from->weights.bands[from->heaviest].count == 0) {
            from->heaviest++;
        }
        if (from->total < FEWEST_TICKETS) {
            rescale(from);
        }
        int64_t item = -1;
        for (uint32_t attempt = 0; item < 0; attempt++) {
            uint64_t pair = attempt < READY_ATTEMPTS
                                ? nds_pair_at(ready[attempt], i)
                                : nds_source_pair(from->source, first + i, attempt);
            item = try_to_take(from, first + i, attempt, pair);
        }
        out[i] = item;
    }
}

static nds_status take_all(urn *from, int64_t size, int64_t *out) {
    int64_t *items = nds_allocate(from->source.n, sizeof *items);
    if (!items) {
        return NDS_NO_MEMORY;
    }
    list_items(from, items);
    from->heaviest = 0;
    from->total = 0;
    for (int64_t first = 0; first < size; first += NDS_BATCH) {
        take_batch(from, first, nds_min(NDS_BATCH, size - first), out + first);
    }
    nds_free(items);
    return NDS_OK;
}

nds_status nds_draw_from_urn(const nds_view *weights, int64_t size, uint64_t key, int64_t *out,
                             nds_fault *fault) {
    urn *from = nds_allocate(1, sizeof *from);
    if (!from) {
        return NDS_NO_MEMORY;
    }
    from->source = (nds_source){key, weights->walk.size, NDS_USE_DISTINCT_TICKETS};
    nds_status status = nds_weights_read(&from->weights, weights, nds_max(size, 1), fault);
    if (status == NDS_OK) {
        status = take_all(from, size, out);
        nds_free(from->weights.values);
    }
    nds_free(from);
    return status;
}
