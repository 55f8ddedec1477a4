/* Searches for the lowest key, and for the first place that has it. simd/ranking.h defines keys. */
#ifndef NDS_SIMD_EXTREMUM_H
#define NDS_SIMD_EXTREMUM_H

#include "simd/ranking.h"
#include "simd/tiers/tiers.h"

/* The most items in a line of `lowest_across` and of `lowest_complex`, and the most lines, whose
 * count must fit in an int8. */
enum { NDS_ACROSS_LENGTH = 1024, NDS_COMPLEX_LENGTH = 256, NDS_ACROSS_LINES = 127 };

/* The most bytes in a lane of `lowest_of_lanes`: its groups of four vectors are counted in an int8.
 */
enum { NDS_LONGEST_LANE = 126 * 64 };

struct nds_extremum_loops {
    /* For each of `n` columns, the lowest key and the first line that has it. */
    void (*lowest_across)(int64_t *keys, int64_t *lines_found, const char *items, int64_t n,
                          int64_t lines, int64_t line_step, const nds_ranking *by);
    /* The same for up to NDS_COMPLEX_LENGTH columns of complex numbers, whose parts `by` ranks. One
     * with a NaN in either part has the keys (nan_key, 0). This and the next compare floats, so
     * they need the default floating-point mode. */
    void (*lowest_complex)(int64_t *reals, int64_t *imaginaries, int64_t *lines_found,
                           const char *items, int64_t n, int64_t lines, int64_t line_step,
                           const nds_ranking *by);
    /* As `lowest_across`, along each of `lanes` lanes of n >= 1 items. */
    void (*lowest_of_lanes)(int64_t *keys, int64_t *positions, const char *items, int64_t n,
                            int64_t lanes, int64_t lane_step, const nds_ranking *by);
    /* The same, in any mode, for rows between `offsets`, where `items` starts at offsets[0]. An
     * empty row gets the position INT64_MAX. A long row is left to the caller, with the position
     * -1. Returns whether any was. */
    bool (*lowest_of_short_rows)(int64_t *keys, int64_t *positions, const char *items,
                                 const int64_t *offsets, int64_t count, const nds_ranking *by);
    /* Sets to -1 each position that is INT64_MAX, or whose key `by` skips. Returns whether any was.
     */
    bool (*mark_empty)(int64_t *positions, const int64_t *keys, int64_t n, const nds_ranking *by);
};

NDS_DECLARE_TOPIC(extremum);

#endif
