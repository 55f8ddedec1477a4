/* From keys to the cells that they name. The cell -1 stands for a value that is left out. */
#ifndef NDS_SIMD_CELLS_H
#define NDS_SIMD_CELLS_H

#include "simd/tiers/tiers.h"

/* How the cells of a batch lie, as judged by a sample. It decides only the speed. */
typedef enum { NDS_SCATTERED, NDS_NEAR, NDS_IN_RUNS } nds_spread;

/* Where a cell lies in a table that leaves a cache line free after each 4 KiB, which is 2**shift
 * cells. With a shift of 0 there are no gaps. */
NDS_INLINE int64_t nds_spaced(int64_t cell, int shift) {
    return shift ? cell + (cell >> shift << (shift - 6)) : cell;
}

enum { NDS_PATTERN_SLACK = 8 };

struct nds_cells_loops {
    /* Replaces each key that equals `ignore` by -1. Returns whether the others are in [0, bound).
     * With `as_bools`, any key but 0 first becomes 1. */
    bool (*mark_ignored)(int64_t *keys, int64_t n, bool as_bools, int64_t ignore, int64_t bound);
    /* The largest of `least` and the items that do not equal `ignore`. An unsigned item above
     * INT64_MAX counts as INT64_MAX. */
    int64_t (*largest)(const char *items, int64_t n, bool is_signed, int64_t width,
                       const int64_t *ignore, int64_t least);
    /* cells = cells * bound + coordinates. */
    void (*append_coordinate)(int64_t *cells, const int64_t *coordinates, int64_t n, int64_t bound);
    /* Cell i of line j becomes cell * scale + start + j * line_step + i * step. */
    void (*add_lane_starts)(int64_t *cells, int64_t lines, int64_t length, int64_t scale,
                            int64_t start, int64_t line_step, int64_t step);
    /* Writes `n` sums of a line's term and a column's, from that `column` of the first line on.
     * `by_column` is NULL for zeros, or has NDS_PATTERN_SLACK more terms than `length`. */
    void (*add_outer)(int64_t *out, int64_t n, const int64_t *by_line, const int64_t *by_column,
                      int64_t column, int64_t length);
    /* Applies nds_spaced() to each. */
    void (*space_out)(int64_t *cells, int64_t n, int shift);
    /* Writes first, first + step, and so on. */
    void (*count_from)(int64_t *out, int64_t n, int64_t first, int64_t step);
    /* Subtracts `first` from each cell, and flags those that are then in [0, count). */
    void (*flag_within)(uint8_t *flags, int64_t *cells, int64_t n, int64_t first, int64_t count);
    /* Writes the lowest and the highest cell, or INT64_MAX and -1 if all are left out. */
    void (*find_ends)(int64_t *ends, const int64_t *cells, int64_t n);
    /* For cells or keys of `width` 4 or 8. */
    nds_spread (*spread_of)(const char *items, int64_t n, int64_t width, int64_t cell_bytes);
    /* Writes each cell's block plus one, and its place within that block as `width` 2 or 4. */
    void (*split_cells)(uint16_t *blocks, char *within, const int64_t *cells, int64_t n, int shift,
                        int64_t width);
};

NDS_DECLARE_TOPIC(cells);

#endif
