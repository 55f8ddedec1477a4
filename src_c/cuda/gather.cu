/* Kernels in which each thread finds the source of one piece of the output. */
#include "cuda/gather.cuh"

#include "cuda/indices.cuh"
#include "cuda/numbers.cuh"

namespace nds {
namespace {

/* The output is (outer, picks, inner). */
struct Take {
    const char *src;
    char *out;
    Layout outer, axis, inner;
    Indices picks;
    Divisor per_slice, per_outer;
    Pieces pieces;
    int *alarm;

    NDS_ANYWHERE void operator()(int64_t piece) const {
        int64_t rest = piece, offset = pieces.split(rest);
        offset += inner(per_slice.peel(rest));
        int64_t index = picks(per_outer.peel(rest));
        if (index < 0) {
            *alarm = 1;
        } else {
            pieces.copy(out + piece * pieces.bytes, src + outer(rest) + axis(index) + offset);
        }
    }
};

struct TakeAlong {
    const char *src;
    Item fill;
    char *out;
    Layout lanes, within;
    Indices picks;
    Pieces pieces;
    int *alarm;

    NDS_ANYWHERE void operator()(int64_t piece) const {
        int64_t position = piece, offset = pieces.split(position), index = picks(position);
        if (index == Indices::BAD) {
            *alarm = 1;
        } else {
            const char *item = index < 0 ? fill.get() : src + lanes(position) + within(index);
            pieces.copy(out + piece * pieces.bytes, item + offset);
        }
    }
};

} // namespace

void take(System &system, const nds_array *array, nds_axes axes, const nds_array *indices,
          nds_mode mode, const nds_array *out) {
    /* Trailing axes that are contiguous become part of the item. */
    int end = axes.first + axes.count, item_from = array->ndim;
    int64_t width = array->itemsize;
    while (item_from > end && array->strides[item_from - 1] == width) {
        width *= array->shape[--item_from];
    }
    Layout outer(array, axis_bits(0, axes.first)), axis(array, axis_bits(axes.first, end)),
        inner(array, axis_bits(end, item_from));
    Indices picks(indices, axis.size, mode);
    int64_t items = outer.size * picks.layout.size * inner.size;
    if (items * width == 0) {
        return require_in_bounds(system, picks);
    }
    Pieces pieces(items, width,
                  bits_of(array->data) | bits_of(out->data) | outer.step_bits() | axis.step_bits() |
                      inner.step_bits());
    Alarm alarm(system, picks.can_be_bad());
    for_each(system, pieces.count,
             Take{array->data, out->data, outer, axis, inner, picks, Divisor(inner.size, items),
                  Divisor(picks.layout.size, items), pieces, alarm.get()});
    alarm.check(picks);
}

void take_along(System &system, const nds_array *array, uint64_t axes, const nds_array *indices,
                nds_mode mode, const nds_array *out, const nds_cuda_item *fill) {
    nds_array starts = *out; /* where each result's lane begins */
    for (int axis = 0; axis < out->ndim; axis++) {
        bool stays = axes >> axis & 1 || array->shape[axis] == 1;
        starts.strides[axis] = stays ? 0 : array->strides[axis];
    }
    Layout lanes(&starts), within(array, axes);
    Indices picks(indices, within.size, mode, fill != nullptr);
    Item item(fill ? *fill : nds_cuda_item{}, out->itemsize);
    Pieces pieces(lanes.size, out->itemsize,
                  bits_of(array->data) | bits_of(out->data) | bits_of(item.on_device) |
                      lanes.step_bits() | within.step_bits());
    Alarm alarm(system, picks.can_be_bad());
    for_each(system, pieces.count,
             TakeAlong{array->data, item, out->data, lanes, within, picks, pieces, alarm.get()});
    alarm.check(picks);
}

} // namespace nds

using namespace nds;

nds_status nds_cuda_take(nds_cuda_call *call, const nds_array *array, nds_axes axes,
                         const nds_array *indices, nds_mode mode, const nds_array *out) {
    return guarded(call, [&](System &system) { take(system, array, axes, indices, mode, out); });
}

nds_status nds_cuda_take_along(nds_cuda_call *call, const nds_array *array, uint64_t axes,
                               const nds_array *indices, nds_mode mode, const nds_cuda_item *fill,
                               const nds_array *out) {
    return guarded(
        call, [&](System &system) { take_along(system, array, axes, indices, mode, out, fill); });
}
