/* One lane's order as an index, which then moves slices too wide or too many to shuffle directly.
 */
#ifndef NDS_ORDER_H
#define NDS_ORDER_H

#include "select/transfer.h"
#include "shuffle/long_lane.h"

typedef struct {
    nds_stream stream;
    int64_t n;
    int64_t width;       /* of an index */
    char *sources;       /* for each position, where its item comes from */
    char *partners;      /* in place: for each position in turn, which earlier one it swaps with */
    nds_label_sort sort; /* of a long lane */
} nds_order;

/* Allocates all that nds_order_apply() needs. */
nds_status nds_order_init(nds_order *order, nds_stream stream, int64_t n, bool in_place);
void nds_order_free(nds_order *order);

/* Gives every lane of `transfer` the order of the lane at `origin`. */
void nds_order_apply(const nds_order *order, int64_t origin, const nds_transfer *transfer);

#endif
