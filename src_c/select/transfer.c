#include "select/transfer.h"

void nds_transfer_init(nds_transfer *transfer, const nds_array *src, nds_axes src_axes,
                       const nds_array *dst, nds_axes dst_axes) {
    transfer->src = src->data;
    transfer->dst = dst->data;
    transfer->width = src->itemsize;
    nds_walk_axes(&transfer->from, src, src_axes);
    nds_walk_axes(&transfer->to, dst, dst_axes);

    nds_walk *lanes = &transfer->lanes;
    nds_walk_init(lanes);
    for (int other = 0; other < src->ndim - src_axes.count; other++) {
        int src_axis = other < src_axes.first ? other : other + src_axes.count;
        int dst_axis = other < dst_axes.first ? other : other + dst_axes.count;
        nds_walk_push(lanes, src->shape[src_axis], src->strides[src_axis], dst->strides[dst_axis]);
    }
    nds_walk_sort(lanes, NDS_DST);

    nds_dim inner = nds_walk_inner(lanes);
    if (lanes->size > 0 && inner.step[NDS_SRC] == transfer->width &&
        inner.step[NDS_DST] == transfer->width) {
        transfer->width *= inner.extent;
        lanes->size /= inner.extent;
        if (--lanes->ndim == 0) {
            nds_walk_init(lanes);
        }
    }
}
