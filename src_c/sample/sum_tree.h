/* Weighted draws from one lane of choice_along_axis: inverse transform sampling in a sum tree with
 * 64 branches, as "Lanes with weights" in docs/format.md defines it. The tree is built in one pass
 * over the lane. A draw searches one block on each level, and taking an item out renews one on
 * each. */
#ifndef NDS_SUM_TREE_H
#define NDS_SUM_TREE_H

#include "sample/weight_reader.h"

typedef struct {
    int64_t first, n; /* its weights, as positions in the view */
    int64_t *out;     /* each draw's random pair, which the draw replaces */
    int64_t draws;
} nds_weighted_lane;

/* Memory that grows as needed, and serves one lane after another. The owner frees `words`. */
typedef struct {
    uint64_t *words;
    int64_t count;
} nds_tree_scratch;

/* For a lane that is not empty. NDS_BAD_ARGUMENT means that a weight is bad, or too few are
 * positive. */
nds_status nds_sample_sum_tree(nds_weight_reader *reader, nds_tree_scratch *scratch,
                               nds_weighted_lane lane, bool replace, bool threaded);

#endif
