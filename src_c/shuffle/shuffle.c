/* Picks the way to shuffle an array: move the items themselves, or build the order and apply it. */
#include "shuffle/shuffle.h"

#include "array/check.h"
#include "shuffle/lanes.h"
#include "shuffle/long_lane.h"
#include "shuffle/order.h"
#include "shuffle/parts.h"

static bool moves_directly(const nds_transfer *transfer) {
    if (transfer->from.ndim > 1 || transfer->to.ndim > 1) {
        return false;
    }
    if (transfer->src == transfer->dst && transfer->from.size > NDS_ONE_BUCKET) {
        return transfer->lanes.size * transfer->width < NDS_SMALL_SLICE;
    }
    return transfer->lanes.size == 1 && transfer->width <= NDS_NARROW_ITEM;
}

nds_status nds_shuffle_slices(const nds_array *array, nds_axes axes, nds_stream stream,
                              int64_t origin, const nds_array *out) {
    nds_transfer transfer;
    nds_transfer_init(&transfer, array, axes, out, axes);
    if (nds_transfer_is_empty(&transfer)) {
        return NDS_OK;
    }
    if (moves_directly(&transfer)) {
        return transfer.from.size > NDS_ONE_BUCKET
                   ? nds_shuffle_long_lanes(&transfer, stream, origin, 0)
                   : nds_shuffle_lanes(&transfer, stream, origin);
    }
    nds_order order;
    nds_status status =
        nds_order_init(&order, stream, transfer.from.size, array->data == out->data);
    if (status == NDS_OK) {
        nds_order_apply(&order, origin, &transfer);
        nds_order_free(&order);
    }
    return status;
}

nds_status nds_permuted_lanes(const nds_array *array, int axis, nds_stream stream, int64_t origin,
                              const nds_array *out) {
    /* Built by hand, because here the lanes' order matters and none may merge into an item. */
    nds_transfer transfer;
    transfer.src = array->data;
    transfer.dst = out->data;
    transfer.width = array->itemsize;
    nds_walk_axes(&transfer.from, array, (nds_axes){axis, 1});
    nds_walk_axes(&transfer.to, out, (nds_axes){axis, 1});
    nds_walk_init(&transfer.lanes);
    for (int other = 0; other < array->ndim; other++) {
        if (other != axis) {
            nds_walk_push(&transfer.lanes, array->shape[other], array->strides[other],
                          out->strides[other]);
        }
    }
    return nds_transfer_is_empty(&transfer) ? NDS_OK : nds_shuffle_lanes(&transfer, stream, origin);
}

static nds_status check_shuffle(const nds_array *array, nds_axes axes, const nds_array *out,
                                nds_fault *fault) {
    NDS_REQUIRE(nds_have_like_items(array, out),
                "array and out are not valid arrays of one item size");
    NDS_REQUIRE(nds_has_axes(array, axes), "axes are out of range");
    NDS_REQUIRE(nds_have_one_shape(array, out), "array and out differ in shape");
    NDS_REQUIRE(nds_are_same_or_apart(array, out), "out overlaps array, but is not the same");
    NDS_REQUIRE(nds_shape_size(axes.count, array->shape + axes.first) <= NDS_MAX_LANE,
                "a lane is longer than NDS_MAX_LANE");
    return NDS_OK;
}

nds_status nds_shuffle(const nds_array *array, nds_axes axes, uint64_t key, const nds_array *out,
                       nds_fault *fault) {
    NDS_TRY(check_shuffle(array, axes, out, fault));
    nds_stream stream = {key, nds_shape_size(axes.count, array->shape + axes.first)};
    return nds_shuffle_slices(array, axes, stream, 0, out);
}

nds_status nds_permuted(const nds_array *array, int axis, uint64_t key, const nds_array *out,
                        nds_fault *fault) {
    NDS_TRY(check_shuffle(array, (nds_axes){axis, 1}, out, fault));
    nds_stream stream = {key, nds_shape_size(array->ndim, array->shape)};
    return nds_permuted_lanes(array, axis, stream, 0, out);
}
