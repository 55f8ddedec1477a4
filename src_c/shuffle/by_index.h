/* Shuffles a lane through an index of its order. That suits slices that are too wide to be moved
 * more than once, or that lie in several pieces. */
#ifndef NDS_SHUFFLE_BY_INDEX_H
#define NDS_SHUFFLE_BY_INDEX_H

#include "shuffle/cycles.h"
#include "shuffle/label_sort.h"

typedef enum {
    NDS_BY_GATHER, /* into another array: select/gather.h */
    NDS_BY_SWAPS,  /* in place, for one bucket: swaps.h */
    NDS_BY_CYCLES, /* in place: cycles.h */
} nds_order_method;

/* All the scratch for lanes of one shape, so that no lane can fail halfway. */
typedef struct {
    nds_order_method method;
    nds_stream stream;
    nds_fields fields;
    int64_t n;
    int64_t index_width;
    /* For each position, where its slice comes from; with NDS_BY_SWAPS, its partner instead. */
    char *index;
    nds_label_sort sort; /* for a lane of several buckets */
    nds_cycles cycles;   /* for NDS_BY_CYCLES */
} nds_order;

/* Prepares for transfers with the layout of this one. `target` matters only in place. */
nds_status nds_order_init(nds_order *order, nds_stream stream, const nds_transfer *transfer,
                          nds_target target);
void nds_order_free(nds_order *order);

/* Puts the slices of `transfer` in the order of the lane at `origin`. */
void nds_order_apply(const nds_order *order, int64_t origin, const nds_transfer *transfer);

#endif
