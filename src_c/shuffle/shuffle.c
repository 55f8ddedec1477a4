/* Picks the way to shuffle an array: move the items themselves, or build the order and apply it. */
#include "shuffle/shuffle.h"

#include "array/check.h"
#include "shuffle/lanes.h"
#include "shuffle/order.h"
#include "shuffle/parts.h"

nds_status nds_shuffle_slices(const nds_array *array, nds_axes axes, nds_stream stream,
                              int64_t origin, const nds_array *out) {
    nds_transfer transfer;
    nds_transfer_init(&transfer, array, axes, out, axes);
    if (nds_transfer_is_empty(&transfer)) {
        return NDS_OK;
    }
    if (transfer.lanes.size == 1 && transfer.width <= NDS_NARROW_ITEM && transfer.from.ndim == 1 &&
        transfer.to.ndim == 1) {
        return nds_shuffle_lanes(&transfer, stream, origin);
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
