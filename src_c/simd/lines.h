/* Reducing rows of lines, each element by itself and in the order of the lines. The lines follow
 * one another, or are picked from a table. As in simd/sums.h, the arithmetic is behind the table.
 */
#ifndef NDS_SIMD_LINES_H
#define NDS_SIMD_LINES_H

#include "simd/line_items.h"
#include "simd/reducers.h"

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
