#include "find/count.h"

#include "array/check.h"
#include "find/truth.h"
#include "simd/extremum.h"
#include "simd/masks.h"

_Static_assert((int)NDS_COUNTED_COLUMNS >= (int)NDS_ACROSS_LENGTH,
               "a line of a fold can be counted");

static void count_along(nds_reducer *reducer, nds_partials results, const nds_lanes *lanes,
                        nds_series series) {
    (void)series;
    const nds_counter *self = (const nds_counter *)reducer;
    for (int64_t lane = 0; lane < lanes->count; lane++) {
        const char *items = lanes->items + lane * lanes->step;
        for (int64_t first = 0; first < lanes->length; first += NDS_LONGEST_COUNT) {
            int64_t n = nds_min(NDS_LONGEST_COUNT, lanes->length - first);
            results.values[lanes->shared ? 0 : lane] += NDS_SIMD(masks)->count_true(
                items + first * self->width, n, self->truth_bits, self->width);
        }
    }
}

static void count_across(nds_reducer *reducer, nds_partials results, const char *items, int64_t n,
                         int64_t lines, int64_t line_step, nds_series series) {
    (void)series;
    const nds_counter *self = (const nds_counter *)reducer;
    NDS_SIMD(masks)->count_true_across(results.values, items, n, lines, line_step, self->truth_bits,
                                       self->width);
}

static void count_rows(nds_reducer *reducer, nds_partials results, const char *items,
                       const int64_t *offsets, int64_t count) {
    const nds_counter *self = (const nds_counter *)reducer;
    uint64_t words[NDS_TRUTH_BATCH / 64 + 1];
    int64_t row = 0, seen = 0;
    /* First the hits before each row's end, a batch of items at a time. */
    for (int64_t first = offsets[0]; row < count; first += NDS_TRUTH_BATCH) {
        int64_t n = nds_min(NDS_TRUTH_BATCH, offsets[count] - first), end = row;
        words[n / 64] = 0;
        int64_t hits = nds_pack_truth(words, items + (first - offsets[0]) * self->width, n,
                                      self->truth_bits, self->width);
        while (end < count && offsets[end + 1] <= first + n) {
            end++;
        }
        NDS_SIMD(masks)->rank(results.values + row, offsets + row + 1, end - row, words, first,
                              seen);
        seen += hits;
        row = end;
    }
    for (row = count - 1; row > 0; row--) {
        results.values[row] -= results.values[row - 1];
    }
}

static void add_counts(nds_partials results, nds_partials others, int64_t n) {
    for (int64_t i = 0; i < n; i++) {
        results.values[i] += others.values[i];
    }
}

static const int64_t *finish_counts(nds_reducer *reducer, nds_partials results, int64_t n) {
    int64_t repeats = ((const nds_counter *)reducer)->repeats;
    for (int64_t i = 0; repeats != 1 && i < n; i++) {
        results.values[i] *= repeats;
    }
    return results.values;
}

void nds_counter_init(nds_counter *self, const nds_array *array) {
    *self = (nds_counter){
        .base = {.shortest_along = 64,
                 .along = count_along,
                 .across = count_across,
                 .rows = count_rows,
                 .merge = add_counts,
                 .finish = finish_counts},
        .truth_bits = nds_truth_bits(array),
        .width = array->itemsize,
        .repeats = 1,
    };
}

nds_status nds_count_nonzero(const nds_array *array, uint64_t reduced, const nds_array *out,
                             nds_fault *fault) {
    NDS_REQUIRE(nds_is_searchable(array), "array is not valid, or its kind is opaque");
    NDS_TRY(nds_check_reduction(array, reduced, out, fault));

    nds_counter self;
    nds_counter_init(&self, array);
    self.base.reads_repeats_once = true;
    for (int axis = 0; axis < array->ndim; axis++) {
        if (reduced >> axis & 1 && array->strides[axis] == 0) {
            self.repeats = nds_shape_size(2, (int64_t[]){self.repeats, array->shape[axis]});
        }
    }
    return nds_reduce(array, reduced, &self.base, out);
}
