/* The layout of a move of slices, from one array to another that has the same other axes. A slice
 * is `lanes.size` runs of `width` bytes. So the rows of a table in C order have one lane and a
 * large width, while its columns have a lane for each row and the width of an item. */
#ifndef NDS_TRANSFER_H
#define NDS_TRANSFER_H

#include "array/walk.h"

typedef struct {
    char *src;
    char *dst;
    int64_t width;  /* an item, with the other axes that are contiguous around it in both arrays */
    nds_walk lanes; /* the remaining other axes, in no particular order */
    nds_walk from;  /* the source's axis */
    nds_walk to;    /* the destination's axis */
} nds_transfer;

void nds_transfer_init(nds_transfer *transfer, const nds_array *src, nds_axes src_axes,
                       const nds_array *dst, nds_axes dst_axes);

NDS_INLINE bool nds_transfer_is_empty(const nds_transfer *transfer) {
    return transfer->width == 0 || transfer->lanes.size == 0 || transfer->to.size == 0;
}

/* Whether neighbouring lanes lie closer together than the items of one lane. */
NDS_INLINE bool nds_lanes_interleave(const nds_transfer *transfer, int operand) {
    const nds_walk *axis = operand == NDS_SRC ? &transfer->from : &transfer->to;
    return transfer->lanes.size > 1 && nds_abs(nds_walk_inner(&transfer->lanes).step[operand]) <
                                           nds_abs(nds_walk_inner(axis).step[operand]);
}

#endif
