/* The vector loops of the ragged kernels. */
#ifndef NDS_LOOPS_ROWS_H
#define NDS_LOOPS_ROWS_H

#include "array/view.h"
#include "simd/simd.h"

/* What the sums can read. Floats are added as doubles, and integers wrap. */
typedef enum { NDS_ADD_FLOATS, NDS_ADD_DOUBLES, NDS_ADD_INTEGERS } nds_addend;

typedef union {
    double real;
    uint64_t integer;
} nds_total;

/* All arithmetic on floats is behind this table, so a compiler cannot move it across the caller's
 * change of floating-point mode. There is no product for it to fuse with a sum. */
struct nds_rows_loops {
    /* Whether `count` + 1 offsets never fall, and those after the first are at most `most`. The
     * first must not be negative. */
    bool (*all_rising)(const int64_t *offsets, int64_t count, int64_t most);

    /* As nds_simd_table's lowest_of_short_rows, for items of 4 or 8 bytes and rows of any length.
     * NULL in a tier that has no quicker way than that one. */
    void (*lowest_of_rows)(int64_t *keys, int64_t *positions, const char *items,
                           const int64_t *offsets, int64_t count, const nds_ranking *by);

    /* For up to NDS_BATCH keys below `groups`, which is below 128, sets bit i of words[g] if key i
     * is g, and counts each group. NULL in a tier for which that is slow. */
    void (*match_keys)(uint64_t (*words)[NDS_BATCH / 64], int64_t *counts, const int64_t *keys,
                       int64_t n, int64_t groups);

    /* Writes a[0], b[0], a[1], b[1] and so on. */
    void (*interleave)(char *out, const int64_t *a, const int64_t *b, int64_t n, bool past_cache);

    /* Converts integers, or floats of two bytes. */
    void (*to_doubles)(nds_total *out, const char *items, int64_t n, nds_kind kind, int64_t width);
    /* Sets the total of each row; `items` starts at offsets[0]. Item j of a row is added to slot
     * j % 8, which starts as +0. The total is ((0 + 4) + (2 + 6)) + ((1 + 5) + (3 + 7)). */
    void (*sum_rows)(nds_total *totals, const char *items, const int64_t *offsets, int64_t count,
                     nds_addend type);
    /* Adds element i of each of `lines` lines, in order, to total i. */
    void (*add_across)(nds_total *totals, const char *items, int64_t n, int64_t lines,
                       int64_t line_step, nds_addend type);
    /* Writes `count` runs of `n` doubles as floats of any kind, with one pattern for NaN.
     * Unless `offsets` is NULL, run i is first divided by the length of row i. */
    void (*store_reals)(char *out, nds_total *totals, const int64_t *offsets, int64_t count,
                        int64_t n, nds_kind kind, int64_t width);
};

#endif
