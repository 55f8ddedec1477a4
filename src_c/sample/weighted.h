/* Weighted draws with replacement, by inverse transform sampling: a draw is the item whose interval
 * holds a random point. A guide table (Chen and Asau, 1974) starts each search near its answer.
 * weights.h explains the intervals. */
#ifndef NDS_WEIGHTED_H
#define NDS_WEIGHTED_H

#include "sample/weights.h"

/* One draw's time, in the units of nds_parallel_for(). */
enum { NDS_WEIGHTED_DRAW_COST = 96 };

/* Nothing writes to a table after nds_weight_table_init(), so any thread may draw from it. */
typedef struct {
    nds_random stream;
    const nds_view *weights;
    int64_t unit_exponent;
    uint64_t *ends; /* where each item's interval ends: a cumulative sum */
    int64_t *guide; /* entry g is the item whose interval holds the point g << guide_shift */
    int guide_shift;
} nds_weight_table;

/* Prepares for about `size` draws. `weights` must outlive the table. */
nds_status nds_weight_table_init(nds_weight_table *table, const nds_view *weights, int64_t size,
                                 uint64_t key, nds_fault *fault);
void nds_weight_table_free(nds_weight_table *table);

/* Writes draws [first, first + count), at most NDS_BATCH of them. */
void nds_draw_weighted(const nds_weight_table *table, int64_t first, int64_t count, int64_t *out);

#endif
