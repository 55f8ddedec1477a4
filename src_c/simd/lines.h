/* Reducing rows of lines, each element by itself and in the order of the lines. The lines follow
 * one another, or are picked from a table. As in simd/sums.h, the arithmetic is behind the table.
 */
#ifndef NDS_SIMD_LINES_H
#define NDS_SIMD_LINES_H

#include "array/grid.h"
#include "simd/reducers.h"
#include "simd/sums.h"

enum { NDS_MOST_LINES_AHEAD = 64 };

/* Line i starts at `items + i * step`, or with `picks` at `items + picks[i] * step`. Its elements
 * are contiguous. They have 4 bytes if the type is NDS_ADD_FLOATS, and otherwise 8. */
typedef struct {
    const char *items;
    int64_t step;
    int64_t columns;
    nds_addend type;
    const int64_t *picks;     /* NDS_MOST_LINES_AHEAD more follow those that are used */
    const nds_total *weights; /* NULL, or with `picks` a factor for each line of a sum */
    int64_t ahead;            /* how many picks ahead to prefetch, or 0 */
} nds_lines;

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

/* Row r has the lines from offsets[r] - offsets[0] on, and the totals from r * columns on. A loop
 * goes on from what the totals hold, or with `fresh` starts them anew. */
struct nds_lines_loops {
    void (*add)(nds_total *totals, const nds_lines *lines, const int64_t *offsets, int64_t count,
                bool fresh);
    void (*add_times)(nds_time_sum *totals, const nds_lines *lines, const int64_t *offsets,
                      int64_t count, bool fresh);
    /* Picked elements have the ranking's width. Wider ones, and the totals, are sign-extended. */
    void (*keep_best)(int64_t *totals, const nds_lines *lines, const int64_t *offsets,
                      int64_t count, bool fresh, const nds_ranking *by);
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

NDS_DECLARE_TOPIC(lines);

#endif
