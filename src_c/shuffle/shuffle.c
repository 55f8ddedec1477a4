/* The entry points, and the choice of method. format.h defines bucket, label, address and origin.
 *
 * - Small items are shuffled directly, by short_lanes.c if a lane is one bucket and otherwise by
 *   long_lane.c.
 * - For all other slices, by_index.c first writes the order, or the partners of Fisher-Yates, to an
 *   array of integers, the *index*. It then moves the slices as that says.
 *
 * In place, some methods keep many items outside the array. target.h says when that is allowed. */
#include "shuffle/shuffle.h"

#include "array/check.h"
#include "array/items.h"
#include "runtime/private_memory.h"
#include "shuffle/bucket_order.h"
#include "shuffle/by_index.h"
#include "shuffle/long_lane.h"
#include "shuffle/parts.h"
#include "shuffle/short_lanes.h"

/* One thread shuffles a bucket directly, so a copy of just one leaves a large team idle. */
static bool leaves_threads_idle(const nds_transfer *transfer) {
    return transfer->src != transfer->dst && transfer->lanes.size == 1 &&
           nds_is_bucket_worth_sharing(transfer->from.size);
}

/* Whether to shuffle the items themselves, without an index. A slice is `slice_items` items, one
 * from each lane that shares the order. An item here is `transfer->width` bytes, so it may be a
 * whole contiguous row: see select/transfer.h. */
static bool moves_directly(const nds_transfer *transfer, int64_t slice_items, nds_target target) {
    int64_t width = transfer->width;
    bool in_place = transfer->src == transfer->dst;
    bool is_one_axis = transfer->from.ndim == 1 && transfer->to.ndim == 1;
    bool is_sole_long_lane = transfer->lanes.size == 1 && transfer->from.size > NDS_ONE_BUCKET;
    if (!(is_one_axis || is_sole_long_lane) || (in_place && target.fields.count > 0)) {
        return false;
    }
    if (in_place && transfer->from.size > NDS_ONE_BUCKET) {
        /* Lanes go one after another, so a cache line is read once for each lane in it. */
        int64_t sharing = nds_lanes_interleave(transfer, NDS_DST) ? slice_items : 1;
        return target.is_private && sharing * width < NDS_SMALL_SLICE;
    }
    return slice_items == 1 && width <= NDS_NARROW_ITEM && !leaves_threads_idle(transfer);
}

/* Gives all lanes the one order at `origin`. */
static nds_status shuffle_slices(const nds_array *array, nds_axes axes, nds_stream stream,
                                 int64_t origin, const nds_array *out, nds_target target) {
    nds_transfer transfer;
    nds_transfer_init(&transfer, array, axes, out, axes);
    if (nds_transfer_is_empty(&transfer)) {
        return NDS_OK;
    }
    if (moves_directly(&transfer, transfer.lanes.size, target)) {
        return transfer.from.size > NDS_ONE_BUCKET
                   ? nds_shuffle_long_lanes(&transfer, stream, origin, 0)
                   : nds_shuffle_short_lanes(&transfer, stream, origin, target.is_private);
    }
    nds_order order;
    NDS_TRY(nds_order_init(&order, stream, &transfer, target));
    nds_order_apply(&order, origin, &transfer);
    nds_order_free(&order);
    return NDS_OK;
}

/* Gives each lane in turn its own order, through an index. */
static nds_status order_each_lane(const nds_transfer *transfer, nds_stream stream, int64_t origin,
                                  nds_target target) {
    nds_transfer lane = *transfer;
    nds_walk_init(&lane.lanes);
    nds_order order;
    NDS_TRY(nds_order_init(&order, stream, &lane, target));
    nds_cursor cursor;
    nds_cursor_start(&cursor, &transfer->lanes, 0, transfer->lanes.size);
    for (nds_tile run; nds_next_run(&cursor, 1, &run); origin += lane.from.size) {
        lane.src = transfer->src + run.offset[NDS_SRC];
        lane.dst = transfer->dst + run.offset[NDS_DST];
        nds_order_apply(&order, origin, &lane);
    }
    nds_order_free(&order);
    return NDS_OK;
}

/* Gives each lane its own order, the first of them the one at `origin`. */
static nds_status shuffle_each_lane(const nds_array *array, int axis, nds_stream stream,
                                    int64_t origin, const nds_array *out, nds_target target) {
    /* nds_transfer_init() would reorder the lanes, and merge some into wider items. */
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
    if (nds_transfer_is_empty(&transfer)) {
        return NDS_OK;
    }
    int64_t n = transfer.from.size;
    if (n > NDS_ONE_BUCKET) {
        return moves_directly(&transfer, 1, target)
                   ? nds_shuffle_long_lanes(&transfer, stream, origin, n)
                   : order_each_lane(&transfer, stream, origin, target);
    }
    /* Short lanes are shared out among threads, so even wide items are best swapped directly. */
    bool can_swap =
        target.fields.count == 0 && (target.is_private || transfer.width <= NDS_WHOLE_SWAP);
    return (array->data != out->data || can_swap) && !leaves_threads_idle(&transfer)
               ? nds_shuffle_short_lanes(&transfer, stream, origin, target.is_private)
               : order_each_lane(&transfer, stream, origin, target);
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

/* For a shuffle in place, asks the system whether the memory is private, unless that is known. */
static nds_target examine(const nds_array *array, const nds_array *out, nds_target target) {
    if (array->data == out->data && !target.is_private &&
        nds_shape_size(out->ndim, out->shape) > 0) {
        int64_t before = 0, bytes = out->itemsize;
        for (int axis = 0; axis < out->ndim; axis++) {
            int64_t reach = (out->shape[axis] - 1) * out->strides[axis];
            before += nds_max(-reach, 0);
            bytes += nds_abs(reach);
        }
        target.is_private = nds_is_private_memory(out->data - before, bytes);
    }
    return target;
}

nds_status nds_shuffle_into(const nds_array *array, nds_axes axes, uint64_t key,
                            const nds_array *out, nds_target target, nds_fault *fault) {
    NDS_TRY(check_shuffle(array, axes, out, fault));
    nds_stream stream = {key, nds_shape_size(axes.count, array->shape + axes.first)};
    return shuffle_slices(array, axes, stream, 0, out, examine(array, out, target));
}

nds_status nds_permuted_into(const nds_array *array, int axis, uint64_t key, const nds_array *out,
                             nds_target target, nds_fault *fault) {
    NDS_TRY(check_shuffle(array, (nds_axes){axis, 1}, out, fault));
    nds_stream stream = {key, nds_shape_size(array->ndim, array->shape)};
    return shuffle_each_lane(array, axis, stream, 0, out, examine(array, out, target));
}

static const nds_target UNKNOWN_TARGET = {.is_private = false};

nds_status nds_shuffle(const nds_array *array, nds_axes axes, uint64_t key, const nds_array *out,
                       nds_fault *fault) {
    return nds_shuffle_into(array, axes, key, out, UNKNOWN_TARGET, fault);
}

nds_status nds_permuted(const nds_array *array, int axis, uint64_t key, const nds_array *out,
                        nds_fault *fault) {
    return nds_permuted_into(array, axis, key, out, UNKNOWN_TARGET, fault);
}

nds_status nds_shuffle_slices(const nds_array *array, nds_axes axes, nds_stream stream,
                              int64_t origin, const nds_array *out) {
    return shuffle_slices(array, axes, stream, origin, out, UNKNOWN_TARGET);
}

nds_status nds_permuted_lanes(const nds_array *array, int axis, nds_stream stream, int64_t origin,
                              const nds_array *out) {
    return shuffle_each_lane(array, axis, stream, origin, out, UNKNOWN_TARGET);
}
