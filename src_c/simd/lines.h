/* Reducing rows of lines, each element by itself and in the order of the lines. The lines follow
 * one another, or are picked from a table. As in simd/sums.h, the arithmetic is behind the table.
 */
#ifndef NDS_SIMD_LINES_H
#define NDS_SIMD_LINES_H

#include "simd/reducers.h"
#include "simd/sums.h"

enum { NDS_MOST_LINES_AHEAD = 64 };

/* Line i starts at `items + i * step`, or with `picks` at `items + picks[i] * step`. Its elements
 * are contiguous. */
typedef struct {
    const char *items;
    int64_t step;
    int64_t columns;
    nds_addend type;
    const int64_t *picks;     /* NDS_MOST_LINES_AHEAD more follow those that are used */
    const nds_total *weights; /* NULL, or with `picks` a factor for each line of a sum */
    int64_t ahead;            /* how many picks ahead to prefetch, or 0 */
} nds_lines;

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
};

NDS_DECLARE_TOPIC(lines);

#endif
