/* Gathering and weighing the lines that indices pick from a table, and their dot products. */
#ifndef NDS_SIMD_PICKS_H
#define NDS_SIMD_PICKS_H

#include "array/grid.h"
#include "simd/line_items.h"

/* Single floats or doubles, which the caller's own indices pick from a table. The indices are
 * native, and so are the weights, unless their data is NULL. A grid's lines are the rows. */
typedef struct {
    const char *table;
    int64_t step, bound;
    nds_addend type;
    nds_grid indices;
    int64_t index_width; /* 4 or 8, and signed */
    nds_grid weights;
    nds_addend weight_type;
} nds_raw_picks;

struct nds_picks_loops {
    /* Copies `width` bytes of each of `n` picked lines, to places `out_step` apart. */
    void (*gather)(char *out, int64_t out_step, const nds_lines *lines, int64_t n, int64_t width);
    /* Multiplies each of `n` packed lines by its weight, which is of `weight_type`. `out` may be
     * where the lines lie, if their elements have 8 bytes. */
    void (*weigh)(nds_total *out, const nds_lines *lines, int64_t n, const char *weights,
                  nds_addend weight_type);
    /* These two gather and weigh in one pass, and return false at an index that is not in
     * [0, bound). The first writes `n` doubles, for packed indices and weights. The second adds up
     * `count` rows of one length, in the order of `sum_rows`. */
    bool (*gather_reals)(nds_total *out, const nds_raw_picks *picks, int64_t n);
    bool (*sum_reals)(nds_total *totals, const nds_raw_picks *picks, int64_t length, int64_t count);
    /* The dot product of each picked line of floats or doubles with its row's vector. The vectors
     * are packed, and of the lines' type. */
    void (*dots)(double *out, const nds_lines *lines, const char *vectors, const int64_t *offsets,
                 int64_t count);
};

NDS_DECLARE_TOPIC(picks);

#endif
