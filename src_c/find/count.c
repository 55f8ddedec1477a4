#include <string.h>

#include "find/reduce.h"
#include "find/truth.h"
#include "simd/simd.h"

typedef struct {
    nds_reducer base;
    uint64_t truth_bits;
    int64_t width;
} counter;

static void count_along(nds_reducer *reducer, nds_partials result, const char *items, int64_t n,
                        nds_series series) {
    (void)series;
    const counter *self = (const counter *)reducer;
    uint64_t words[NDS_TRUTH_BATCH / 64];
    int64_t count = 0;
    for (int64_t first = 0; first < n; first += NDS_TRUTH_BATCH) {
        count += nds_pack_truth(words, items + first * self->width,
                                nds_min(NDS_TRUTH_BATCH, n - first), self->truth_bits, self->width);
    }
    *result.values += count;
}

static void count_across(nds_reducer *reducer, nds_partials results, const char *items, int64_t n,
                         int64_t rows, int64_t row_step, nds_series series) {
    (void)series;
    const counter *self = (const counter *)reducer;
    uint8_t counts[NDS_ACROSS_LENGTH];
    memset(counts, 0, (size_t)n);
    for (int64_t row = 0; row < rows; row++) {
        nds_simd->tally(counts, items + row * row_step, n, self->truth_bits, self->width);
    }
    for (int64_t i = 0; i < n; i++) {
        results.values[i] += counts[i];
    }
}

static void add_counts(nds_partials results, nds_partials others, int64_t n) {
    for (int64_t i = 0; i < n; i++) {
        results.values[i] += others.values[i];
    }
}

static const int64_t *finish_counts(nds_reducer *reducer, nds_partials results, int64_t n) {
    (void)reducer, (void)n;
    return results.values;
}

nds_status nds_count_nonzero(const nds_array *array, uint64_t reduced, const nds_array *out) {
    counter self = {
        .base = {.along = count_along,
                 .across = count_across,
                 .merge = add_counts,
                 .finish = finish_counts},
        .truth_bits = nds_truth_bits(array),
        .width = array->itemsize,
    };
    return nds_reduce(array, reduced, &self.base, out);
}
