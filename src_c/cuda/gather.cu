/* Picking items by index. One kernel serves both `take` and `take_along_axis`. */
#include "cuda/gather.cuh"

#include "cuda/indices.cuh"
#include "cuda/numbers.cuh"

namespace nds {
namespace {

constexpr int IN_FLIGHT = 4;

/* `starts` and `picks` have a position for each piece of the output. A piece is an item, or part of
 * a wide one, which neighbouring threads then share. */
struct Gather {
    const char *source;
    Operand fill;
    char *out;
    Layout starts; /* where the piece would be for an index of 0 */
    Indices picks;
    Layout within; /* from there to an index */
    int *alarm;
};

template <class Piece>
__global__ void __launch_bounds__(THREADS) gather(const __grid_constant__ Gather all) {
    int64_t first = int64_t{blockIdx.x} * (THREADS * IN_FLIGHT) + threadIdx.x;
    int64_t offsets[IN_FLIGHT], bits[IN_FLIGHT];
    auto at = [&](int j) { return nds_min(first + j * THREADS, all.starts.size - 1); };
    NDS_UNROLL
    for (int j = 0; j < IN_FLIGHT; j++) {
        offsets[j] = all.picks.layout(at(j));
    }
    load_all(bits, all.picks.data, all.picks.width, [&](int j, int64_t) { return offsets[j]; });
    NDS_UNROLL
    for (int j = 0; j < IN_FLIGHT; j++) {
        offsets[j] = all.starts(at(j));
    }
    Piece pieces[IN_FLIGHT];
    NDS_UNROLL
    for (int j = 0; j < IN_FLIGHT; j++) {
        if (int64_t index = all.picks.checked(bits[j]); index >= 0) {
            pieces[j] = load_as<Piece>(all.source + offsets[j] + all.within(index));
        } else {
            pieces[j] = load_as<Piece>(all.fill.get());
            if (index == Indices::BAD) {
                *all.alarm = 1;
            }
        }
    }
    NDS_UNROLL
    for (int j = 0; j < IN_FLIGHT; j++) {
        if (int64_t piece = first + j * THREADS; piece < all.starts.size) {
            reinterpret_cast<Piece *>(all.out)[piece] = pieces[j];
        }
    }
}

template <class Piece> void run(System &system, const Gather &all, Piece) {
    system.launch(gather<Piece>, nds_ceil_div(all.starts.size, THREADS * IN_FLIGHT), THREADS, all);
}

} // namespace

void take(System &system, const nds_array *array, nds_axes axes, const nds_array *indices,
          nds_mode mode, const nds_array *out) {
    int end = axes.first + axes.count;
    Layout within(array, axis_bits(axes.first, end));
    Indices given(indices, within.size, mode);
    if (size_of(out) == 0) {
        return require_in_bounds(system, given);
    }
    nds_array items = *array, starts = *array, picks = *indices;
    widen_items(array->ndim - end, items);
    int64_t address_bits =
        items.itemsize | bits_of(array->data) | bits_of(out->data) | within.step_bits() | 16;
    starts.ndim = picks.ndim = 0;
    auto add_axis = [&](int64_t extent, int64_t step, int64_t index_step) {
        if (extent > 1) {
            starts.shape[starts.ndim] = picks.shape[picks.ndim] = extent;
            starts.strides[starts.ndim++] = step, picks.strides[picks.ndim++] = index_step;
            address_bits |= step;
        }
    };
    for (int axis = 0; axis < axes.first; axis++) {
        add_axis(items.shape[axis], items.strides[axis], 0);
    }
    for (int axis = 0; axis < indices->ndim; axis++) {
        add_axis(indices->shape[axis], 0, indices->strides[axis]);
    }
    for (int axis = end; axis < items.ndim; axis++) {
        add_axis(items.shape[axis], items.strides[axis], 0);
    }
    int64_t width = address_bits & -address_bits;
    add_axis(items.itemsize / width, width, 0);

    Alarm alarm(system, given.can_be_bad());
    Gather all{array->data,     Operand(nds_cuda_item{}, 0),        out->data,
               Layout(&starts), Indices(&picks, within.size, mode), within,
               alarm.get()};
    if (width == 16) {
        run(system, all, uint4{});
    } else {
        by_width(width, [&](auto piece) { run(system, all, piece); });
    }
    alarm.check(given);
}

} // namespace nds

using namespace nds;

nds_status nds_cuda_take(nds_cuda_call *call, const nds_array *array, nds_axes axes,
                         const nds_array *indices, nds_mode mode, const nds_array *out) {
    return guarded(call, [&](System &system) { take(system, array, axes, indices, mode, out); });
}

nds_status nds_cuda_take_along(nds_cuda_call *call, const nds_array *array, uint64_t axes,
                               const nds_array *indices, const nds_cuda_item *fill,
                               const nds_array *out) {
    return guarded(call, [&](System &system) {
        nds_array starts = *out;
        for (int axis = 0; axis < out->ndim; axis++) {
            bool stays = axes >> axis & 1 || array->shape[axis] == 1;
            starts.strides[axis] = stays ? 0 : array->strides[axis];
        }
        Layout within(array, axes);
        Indices picks(indices, within.size, NDS_FROM_END, fill != nullptr);
        Alarm alarm(system, picks.can_be_bad());
        Gather all{array->data, Operand(fill ? *fill : nds_cuda_item{}, out->itemsize),
                   out->data,   Layout(&starts),
                   picks,       within,
                   alarm.get()};
        by_width(out->itemsize, [&](auto item) { run(system, all, item); });
        alarm.check(picks);
    });
}
