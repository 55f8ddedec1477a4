#include "sample/weights.h"

#include "array/check.h"
#include "array/items.h"
#include "array/pin.h"
#include "runtime/memory.h"
#include "runtime/parallel.h"
#include "simd/copy.h"
#include "simd/integers.h"

/* Each draw has FRACTION_WORDS random words to itself, which is enough for the longest fraction. */
enum { READ_COST = 24, FRACTION_WORDS = 128 };

nds_status nds_check_weights(const nds_array *weights, int64_t n, nds_fault *fault) {
    if (weights) {
        NDS_REQUIRE(nds_is_ordered(weights) && weights->kind != NDS_TIME,
                    "weights is not a valid array of bools, integers or floats");
        NDS_REQUIRE(nds_shape_size(weights->ndim, weights->shape) == n,
                    "there is not one weight for each item");
        NDS_REQUIRE(n <= NDS_MAX_LANE, "there are more weights than NDS_MAX_LANE");
    }
    return NDS_OK;
}

/* value * 2**power, rounded to the nearest float64 with ties to even. */
NDS_INLINE nds_weight from_integer(uint64_t value, int power) {
    int top = nds_highest_bit(value | 1), spare = 63 - NDS_FRACTION_BITS;
    uint64_t digits = value << (63 - top), kept = digits >> spare,
             half = UINT64_C(1) << (spare - 1);
    kept += digits % (2 * half) + kept % 2 > half;
    /* The leading digit adds one to the exponent. */
    nds_weight weight =
        ((uint64_t)(NDS_EXPONENT_OF_ONE + power + top - 1) << NDS_FRACTION_BITS) + kept;
    return weight & (0 - (uint64_t)(value != 0));
}

NDS_INLINE nds_weight from_float(uint64_t bits, int width, int fraction_bits) {
    uint64_t sign = UINT64_C(1) << (8 * width - 1), normal = UINT64_C(1) << fraction_bits;
    int bias = (int)(sign / normal / 2 - 1);
    if (NDS_UNLIKELY(bits >= sign - normal)) {
        return bits == sign ? 0 : NDS_BAD_WEIGHT;
    }
    if (NDS_UNLIKELY(bits - 1 < normal - 1)) {
        return from_integer(bits, 1 - bias - fraction_bits);
    }
    nds_weight weight = (bits << (NDS_FRACTION_BITS - fraction_bits)) +
                        ((uint64_t)(NDS_EXPONENT_OF_ONE - bias) << NDS_FRACTION_BITS);
    return weight & (0 - (uint64_t)(bits != 0));
}

NDS_INLINE void read_floats(nds_weight *out, const char *items, int64_t n, int width,
                            int fraction_bits) {
    for (int64_t i = 0; i < n; i++, items += width) {
        uint64_t bits = width == 2   ? nds_load16(items)
                        : width == 4 ? nds_load32(items)
                                     : nds_load64(items);
        out[i] = from_float(nds_pinned(bits), width, fraction_bits);
    }
}

static void read_integers(nds_weight *out, const char *items, int64_t n, const nds_view *view) {
    NDS_SIMD(integers)->widen((int64_t *)out, items, n, view->kind == NDS_INT, view->width);
    if (view->kind == NDS_BOOL) {
        for (int64_t i = 0; i < n; i++) {
            out[i] = from_integer(1, 0) & (0 - (uint64_t)(out[i] != 0));
        }
        return;
    }
    /* Integers below 2**53 convert exactly, so the floating-point mode does not matter. */
    if (NDS_SIMD(integers)->all_below((int64_t *)out, n, INT64_C(1) << 53)) {
        for (int64_t i = 0; i < n; i++) {
            double value = (double)(int64_t)out[i];
            uint64_t bits = nds_load64((const char *)&value);
            out[i] = (bits + ((uint64_t)(NDS_EXPONENT_OF_ONE - 1023) << NDS_FRACTION_BITS)) &
                     (0 - (uint64_t)(bits != 0));
        }
        return;
    }
    uint64_t most = view->kind == NDS_INT ? INT64_MAX : UINT64_MAX;
    for (int64_t i = 0; i < n; i++) {
        out[i] = out[i] > most ? NDS_BAD_WEIGHT : from_integer(out[i], 0);
    }
}

void nds_convert_weights(const nds_view *view, int64_t first, int64_t n, nds_weight *out) {
    uint64_t staged[NDS_BATCH];
    const char *items = nds_view_read(view, first, n, staged);
    if (view->swapped) {
        NDS_SIMD(copy)->swap_bytes((char *)staged, items, n, view->width);
        items = (const char *)staged;
    }
    if (view->kind == NDS_BFLOAT) {
        read_floats(out, items, n, 2, 7);
    } else if (view->kind != NDS_FLOAT) {
        read_integers(out, items, n, view);
    } else if (view->width == 2) {
        read_floats(out, items, n, 2, 10);
    } else if (view->width == 4) {
        read_floats(out, items, n, 4, 23);
    } else {
        read_floats(out, items, n, 8, 52);
    }
}

nds_weight nds_weight_at(const nds_view *view, int64_t position) {
    nds_weight weight;
    nds_convert_weights(view, position, 1, &weight);
    return weight;
}

/* The weights are cut into parts. A part is a unit of work, which writes its own range of `values`
 * and its own row of `counts`: the size of each band. */
typedef struct {
    const nds_view *view;
    nds_weight *values;
    int64_t (*counts)[NDS_EXPONENTS];
    int64_t part_size;
} read_job;

static int64_t read_parts(const void *context, nds_range parts) {
    const read_job *job = context;
    for (int64_t part = parts.first; part < parts.end; part++) {
        int64_t *counts = memset(job->counts[part], 0, sizeof *job->counts);
        int64_t end = nds_min((part + 1) * job->part_size, job->view->walk.size);
        for (int64_t first = part * job->part_size; first < end; first += NDS_BATCH) {
            int64_t n = nds_min(NDS_BATCH, end - first);
            nds_weight *values = job->values + first;
            nds_convert_weights(job->view, first, n, values);
            for (int64_t i = 0; i < n; i++) {
                if (NDS_UNLIKELY(values[i] == NDS_BAD_WEIGHT)) {
                    return first + i;
                }
                counts[nds_band_exponent(values[i])]++;
            }
        }
    }
    return NDS_NO_FAULT;
}

static void list_bands(nds_weights *weights, int64_t (*counts)[NDS_EXPONENTS], int64_t parts) {
    for (int64_t part = 1; part < parts; part++) {
        for (int exponent = 0; exponent < NDS_EXPONENTS; exponent++) {
            counts[0][exponent] += counts[part][exponent];
        }
    }
    weights->positive = weights->band_count = 0;
    for (int exponent = NDS_EXPONENTS - 1; exponent > 0; exponent--) {
        if (NDS_UNLIKELY(counts[0][exponent])) {
            weights->bands[weights->band_count++] = (nds_band){exponent, counts[0][exponent]};
            weights->positive += counts[0][exponent];
        }
    }
}

static nds_status read_and_count(nds_weights *weights, const read_job *job, int64_t parts,
                                 int64_t needed, nds_fault *fault) {
    int64_t bad = nds_parallel_for(parts, job->part_size * READ_COST, read_parts, job);
    if (bad != NDS_NO_FAULT) {
        nds_fault details = {bad, 0, "a weight is negative, NaN or infinite"};
        return nds_fail(NDS_OUT_OF_BOUNDS, details, fault);
    }
    list_bands(weights, job->counts, parts);
    if (weights->positive < needed) {
        nds_fault details = {weights->positive, 0, "too few weights are positive"};
        return nds_fail(NDS_BAD_ARGUMENT, details, fault);
    }
    return NDS_OK;
}

nds_status nds_weights_read(nds_weights *weights, const nds_view *view, int64_t needed,
                            nds_fault *fault) {
    int64_t n = view->walk.size, parts = nds_team_size(n, READ_COST);
    weights->values = nds_allocate(n + NDS_BATCH_SLACK, sizeof *weights->values);
    read_job job = {view, weights->values, nds_allocate(parts, sizeof *job.counts),
                    nds_ceil_div(n, parts)};
    nds_status status = job.values && job.counts
                            ? read_and_count(weights, &job, parts, needed, fault)
                            : NDS_NO_MEMORY;
    nds_free(job.counts);
    if (status != NDS_OK) {
        nds_free(weights->values);
    }
    return status;
}

int64_t nds_unit_exponent(const nds_band *bands, int count) {
    /* The sum so far, in weights of the band's exponent. Rounding up as it goes gives the same as
     * rounding up once. */
    int64_t sum = bands[count - 1].count;
    for (int band = count - 2; band >= 0; band--) {
        int64_t gap = nds_min(bands[band].exponent - bands[band + 1].exponent, 62);
        sum = ((sum + (INT64_C(1) << gap) - 1) >> gap) + bands[band].count;
    }
    return bands[0].exponent + nds_ceil_log2((uint64_t)sum) - NDS_TOTAL_BITS;
}

/* Compares 32 bits at a time, so that the first word nearly always decides. */
bool nds_is_fraction_below(nds_random points, int64_t draw, uint32_t attempt,
                           nds_scaled_weight weight) {
    nds_random fractions = {points.key, points.n, (nds_use)(points.use + 1)};
    for (int64_t i = FRACTION_WORDS * draw, left = weight.shift; left > 0; i++) {
        left -= 32;
        uint32_t word = nds_random_word(fractions, i, attempt);
        uint32_t digit =
            (uint32_t)(left < 0 ? weight.digits << -left : weight.digits >> nds_min(left, 63));
        if (word != digit) {
            return word < digit;
        }
    }
    return false;
}
