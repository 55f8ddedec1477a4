/* Complex numbers are ordered as in NumPy: by the real part, and then by the imaginary part. */
#include "find/extremum.h"
#include "runtime/float_mode.h"
#include "simd/extremum.h"

enum { FEW_COLUMNS = 8, COLUMNS = 16, LONG_LANE = 512 };

NDS_INLINE void keep_lower(nds_partials results, int64_t i, int64_t real, int64_t imaginary,
                           int64_t position) {
    bool wins_tie = (imaginary < results.tiebreaks[i]) |
                    ((imaginary == results.tiebreaks[i]) & (position < results.positions[i]));
    int64_t all = -(int64_t)((real < results.values[i]) | ((real == results.values[i]) & wins_tie));
    results.values[i] ^= (results.values[i] ^ real) & all;
    results.tiebreaks[i] ^= (results.tiebreaks[i] ^ imaginary) & all;
    results.positions[i] ^= (results.positions[i] ^ position) & all;
}

/* Searches a lane as lines of a few columns. The last line overlaps the one before. */
static void search_lane(const nds_ranking *by, nds_partials result, const char *items, int64_t n,
                        nds_series series) {
    int64_t reals[COLUMNS], imaginaries[COLUMNS], found[COLUMNS];
    int64_t width = 2 * by->width, columns = nds_min(n, n < LONG_LANE ? FEW_COLUMNS : COLUMNS);
    for (int64_t first = 0, lines; first < n; first += lines * columns) {
        first = nds_min(first, n - columns);
        lines = nds_clamp((n - first) / columns, 1, NDS_ACROSS_LINES);
        NDS_SIMD(extremum)->lowest_complex(reals, imaginaries, found, items + first * width,
                                           columns, lines, columns * width, by);
        int64_t lowest = *result.values;
        for (int64_t i = 0; i < columns; i++) {
            lowest = nds_min(reals[i], lowest);
        }
        for (int64_t i = 0; i < columns; i++) {
            if (reals[i] == lowest) {
                int64_t place = first + found[i] * columns + i;
                keep_lower(result, 0, lowest, imaginaries[i], series.first + place * series.step);
            }
        }
    }
}

static void search_along(nds_reducer *reducer, nds_partials results, const nds_lanes *lanes,
                         nds_series series) {
    nds_float_mode mode = nds_default_float_mode();
    for (int64_t i = 0; i < lanes->count; i++, series.first += lanes->position_step) {
        search_lane(&((const nds_extremum *)reducer)->ranking,
                    nds_partials_from(results, lanes->shared ? 0 : i),
                    lanes->items + i * lanes->step, lanes->length, series);
    }
    nds_restore_float_mode(mode);
}

static void search_across(nds_reducer *reducer, nds_partials results, const char *items, int64_t n,
                          int64_t lines, int64_t line_step, nds_series series) {
    const nds_ranking *by = &((const nds_extremum *)reducer)->ranking;
    int64_t reals[NDS_COMPLEX_LENGTH], imaginaries[NDS_COMPLEX_LENGTH], found[NDS_COMPLEX_LENGTH];
    nds_float_mode mode = nds_default_float_mode();
    for (int64_t first = 0; first < n; first += NDS_COMPLEX_LENGTH) {
        int64_t count = nds_min(NDS_COMPLEX_LENGTH, n - first);
        NDS_SIMD(extremum)->lowest_complex(reals, imaginaries, found, items + first * 2 * by->width,
                                           count, lines, line_step, by);
        for (int64_t i = 0; i < count; i++) {
            keep_lower(results, first + i, reals[i], imaginaries[i],
                       series.first + found[i] * series.step);
        }
    }
    nds_restore_float_mode(mode);
}

static void merge_searches(nds_partials results, nds_partials others, int64_t n) {
    for (int64_t i = 0; i < n; i++) {
        keep_lower(results, i, others.values[i], others.tiebreaks[i], others.positions[i]);
    }
}

void nds_search_complex_items(nds_extremum *self) {
    self->base.uses_tiebreaks = true;
    self->base.shortest_along = 64;
    self->base.along = search_along;
    self->base.across = search_across;
    self->base.rows = NULL;
    self->base.merge = merge_searches;
}
