#include "find/extremum.h"

#include "array/check.h"
#include "runtime/float_mode.h"
#include "simd/extremum.h"

enum { PROBED_FLAGS = 1024 };

/* Ties go to the lowest position, whatever order the items came in. */
NDS_INLINE void keep_lower(nds_partials results, int64_t i, int64_t key, int64_t position) {
    bool lower = (key < results.values[i]) |
                 ((key == results.values[i]) & (position < results.positions[i]));
    int64_t all = -(int64_t)lower;
    results.values[i] ^= (results.values[i] ^ key) & all;
    results.positions[i] ^= (results.positions[i] ^ position) & all;
}

static void renumber(int64_t *positions, int64_t n, nds_series series) {
    for (int64_t i = 0; (series.first != 0 || series.step != 1) && i < n; i++) {
        positions[i] = series.first + positions[i] * series.step;
    }
}

/* Searches a lane of any length in blocks, until no later item can win. */
static void search_lane(nds_reducer *reducer, nds_partials result, const char *items, int64_t n,
                        nds_series series) {
    nds_extremum *self = (nds_extremum *)reducer;
    const nds_ranking *ranking = &self->ranking;
    int narrowing = nds_lowest_bit((uint64_t)ranking->width);
    for (int64_t first = 0, count; first < n; first += count) {
        int64_t key, found, position = series.first + first * series.step;
        if (self->settled_at < position ||
            (*result.values == ranking->unbeatable && *result.positions < position)) {
            break;
        }
        /* A block ends on a cache line, so that the loads of the next do not straddle any. */
        const char *block = items + first * ranking->width;
        int64_t bytes = NDS_LONGEST_LANE - (int64_t)((uintptr_t)block % NDS_CACHE_LINE);
        count = nds_min(bytes >> narrowing, n - first);
        NDS_SIMD(extremum)->lowest_of_lanes(&key, &found, block, count, 1, 0, ranking);
        keep_lower(result, 0, key, position + found * series.step);
    }
    if (self->one_result && *result.values == ranking->unbeatable) {
        self->settled_at = *result.positions;
    }
}

static void search_lanes(nds_reducer *reducer, nds_partials results, const nds_lanes *lanes,
                         nds_series series) {
    const nds_ranking *ranking = &((const nds_extremum *)reducer)->ranking;
    int64_t own = !lanes->shared;
    if (lanes->length * ranking->width > NDS_LONGEST_LANE) {
        for (int64_t i = 0; i < lanes->count; i++, series.first += lanes->position_step) {
            nds_partials result = nds_partials_from(results, i * own);
            search_lane(reducer, result, lanes->items + i * lanes->step, lanes->length, series);
        }
        return;
    }
    if (own && *results.positions == INT64_MAX) {
        NDS_SIMD(extremum)->lowest_of_lanes(results.values, results.positions, lanes->items,
                                            lanes->length, lanes->count, lanes->step, ranking);
        renumber(results.positions, lanes->count, series);
        return;
    }
    int64_t keys[NDS_ALONG_LANES], found[NDS_ALONG_LANES];
    NDS_SIMD(extremum)->lowest_of_lanes(keys, found, lanes->items, lanes->length, lanes->count,
                                        lanes->step, ranking);
    for (int64_t i = 0; i < lanes->count; i++, series.first += lanes->position_step) {
        if (own || keys[i] <= *results.values) {
            keep_lower(results, i * own, keys[i], series.first + found[i] * series.step);
        }
    }
}

static void search_along(nds_reducer *reducer, nds_partials results, const nds_lanes *lanes,
                         nds_series series) {
    nds_float_mode mode = nds_default_float_mode();
    search_lanes(reducer, results, lanes, series);
    nds_restore_float_mode(mode);
}

static void search_across(nds_reducer *reducer, nds_partials results, const char *items, int64_t n,
                          int64_t lines, int64_t line_step, nds_series series) {
    const nds_extremum *self = (const nds_extremum *)reducer;
    if (*results.positions == INT64_MAX) {
        NDS_SIMD(extremum)->lowest_across(results.values, results.positions, items, n, lines,
                                          line_step, &self->ranking);
        renumber(results.positions, n, series);
        return;
    }
    _Alignas(NDS_CACHE_LINE) int64_t keys[NDS_ACROSS_LENGTH], found[NDS_ACROSS_LENGTH];
    NDS_SIMD(extremum)->lowest_across(keys, found, items, n, lines, line_step, &self->ranking);
    for (int64_t i = 0; i < n; i++) {
        keep_lower(results, i, keys[i], series.first + found[i] * series.step);
    }
}

static void search_rows(nds_reducer *reducer, nds_partials results, const char *items,
                        const int64_t *offsets, int64_t count) {
    const nds_ranking *ranking = &((const nds_extremum *)reducer)->ranking;
    if (!NDS_SIMD(extremum)->lowest_of_short_rows(results.values, results.positions, items, offsets,
                                                  count, ranking)) {
        return;
    }
    nds_float_mode mode = nds_default_float_mode();
    for (int64_t row = 0; row < count; row++) {
        if (NDS_UNLIKELY(results.positions[row] < 0)) {
            nds_partials result = {results.values + row, results.positions + row, NULL};
            *result.values = *result.positions = INT64_MAX;
            search_lane(reducer, result, items + (offsets[row] - offsets[0]) * ranking->width,
                        offsets[row + 1] - offsets[row], (nds_series){0, 1});
        }
    }
    nds_restore_float_mode(mode);
}

static void merge_searches(nds_partials results, nds_partials others, int64_t n) {
    for (int64_t i = 0; i < n; i++) {
        keep_lower(results, i, others.values[i], others.positions[i]);
    }
}

static const int64_t *finish_searches(nds_reducer *reducer, nds_partials results, int64_t n) {
    nds_extremum *self = (nds_extremum *)reducer;
    bool any_empty =
        NDS_SIMD(extremum)->mark_empty(results.positions, results.values, n, &self->ranking);
    if (any_empty && !self->any_empty) {
        self->any_empty = true;
    }
    return results.positions;
}

void nds_extremum_init(nds_extremum *self, const nds_array *array, unsigned options) {
    bool is_complex = array->kind == NDS_COMPLEX;
    *self = (nds_extremum){
        .base = {.initial_value = INT64_MAX,
                 .uses_positions = true,
                 .reads_repeats_once = true,
                 .needs_native_order = true,
                 .shortest_along = 16,
                 .along = search_along,
                 .across = search_across,
                 .rows = search_rows,
                 .merge = merge_searches,
                 .finish = finish_searches},
        .ranking = nds_ranking_for(is_complex ? NDS_FLOAT : array->kind,
                                   array->itemsize >> is_complex, options),
        .settled_at = INT64_MAX,
    };
    if (is_complex) {
        nds_search_complex_items(self);
    }
}

nds_status nds_arg_extremum(const nds_array *array, uint64_t reduced, unsigned options,
                            const nds_array *out, bool *any_empty, nds_fault *fault) {
    NDS_REQUIRE(nds_is_searchable(array), "array is not valid, or its kind is opaque");
    NDS_REQUIRE(options <= (NDS_MAXIMUM | NDS_SKIP_NAN), "options are not valid");
    NDS_TRY(nds_check_reduction(array, reduced, out, fault));

    nds_extremum self;
    nds_extremum_init(&self, array, options);
    self.one_result = nds_shape_size(out->ndim, out->shape) == 1;
    /* A search for the first true or false often ends sooner than threads can start. */
    if (self.one_result && array->kind == NDS_BOOL && nds_is_contiguous(array) &&
        nds_shape_size(array->ndim, array->shape) >= PROBED_FLAGS) {
        int64_t key = INT64_MAX, position = INT64_MAX;
        search_lane(&self.base, (nds_partials){&key, &position, NULL}, array->data, PROBED_FLAGS,
                    (nds_series){0, 1});
        self.base.is_quick = key == self.ranking.unbeatable;
    }
    nds_status status = nds_reduce(array, reduced, &self.base, out);
    if (any_empty) {
        *any_empty = self.any_empty;
    }
    return status;
}
