/* boolean_mask and put_masked. Single items move while their hits are visited. Slices move by the
 * hits' positions, since one tile of them could be all the work. */
#include "cuda/gather.cuh"
#include "cuda/hits.cuh"

namespace nds {
namespace {

/* One side of a move: the masked array steps by place, and the selection by hit. */
struct Steps {
    int64_t per_hit, per_place;

    NDS_DEVICE int64_t of_tile(TileHits hits) const {
        return hits.first * per_hit + hits.origin * per_place;
    }
    NDS_DEVICE int64_t within_tile(u32 hit, u32 place) const {
        return hit * per_hit + place * per_place;
    }
};

template <class Item> struct Move {
    Operand source;
    char *target;
    Steps in_source, in_target;

    NDS_DEVICE void operator()(TileHits hits) const {
        constexpr int IN_FLIGHT = sizeof(Item) < 8 ? 8 : 4;
        const char *from = source.get() + in_source.of_tile(hits);
        char *to = target + in_target.of_tile(hits);
        NDS_KEEP_LOOP
        for (int first = threadIdx.x; first < hits.count; first += IN_FLIGHT * THREADS) {
            Item held[IN_FLIGHT] = {};
            NDS_UNROLL
            for (int j = 0; j < IN_FLIGHT; j++) {
                if (int i = first + j * THREADS; i < hits.count) {
                    held[j] = load_as<Item>(from + in_source.within_tile(i, hits.places[i]));
                }
            }
            NDS_UNROLL
            for (int j = 0; j < IN_FLIGHT; j++) {
                if (int i = first + j * THREADS; i < hits.count) {
                    store_as(to + in_target.within_tile(i, hits.places[i]), held[j]);
                }
            }
        }
    }
};

/* The masked array and its selection, with the same axes but for the masked ones. */
struct Masked {
    Masked(const nds_array *whole, nds_axes axes, const nds_array *selected)
        : array(*whole), selection(*selected), axes(axes),
          covered(axis_bits(axes.first, axes.first + axes.count)), places(whole, covered) {
        widen_items(array.ndim - axes.first - axes.count, array, selection);
    }

    /* Whether each hit has one item that a thread can hold, at even steps. */
    bool has_single_items(const void *selection_data) const {
        int64_t width = array.itemsize;
        int64_t bits =
            bits_of(array.data) | bits_of(selection_data) | places.outer_step | per_hit();
        return size_of(&array, ~covered) == 1 && !places.inner && 16 % width == 0 &&
               bits % nds_min(width, 8) == 0;
    }
    int64_t per_hit() const {
        return selection.strides[axes.first];
    }

    nds_array array, selection;
    nds_axes axes;
    uint64_t covered;
    Layout places;
};

void move_items(System &system, const nds_cuda_hits *hits, int64_t width, const Operand &source,
                Steps in_source, char *target, Steps in_target) {
    by_width(width, [&](auto item) {
        visit_hits(system, hits, Move<decltype(item)>{source, target, in_source, in_target});
    });
}

/* A thread writes one piece of the selection. If the hits were not counted, the selection stands
 * for every place, and their bits say which to write. */
struct PutSlices {
    Operand values;
    char *target;
    Layout in_values, around_places, places;
    Divisor per_slice, per_outer;
    Pieces pieces;
    const int64_t *positions;
    const u32 *bits;

    NDS_DEVICE void operator()(int64_t item) const {
        int64_t offset = pieces.split(item), rest = item;
        per_slice.peel(rest);
        int64_t place = per_outer.peel(rest);
        if (positions) {
            place = positions[place];
        } else if (!(bits[place >> 5] >> (place & 31) & 1)) {
            return;
        }
        pieces.copy(target + around_places(item) + places(place) + offset,
                    values.get() + in_values(item) + offset);
    }
};

void put_slices(System &system, const nds_cuda_hits *hits, const Masked &masked,
                const Operand &values) {
    int first = masked.axes.first;
    nds_array around = masked.selection;
    for (int axis = 0; axis < around.ndim; axis++) {
        around.strides[axis] =
            axis == first
                ? 0
                : masked.array.strides[axis < first ? axis : axis + masked.axes.count - 1];
    }
    Layout in_values(&masked.selection), around_places(&around);
    Pieces pieces(in_values.size, around.itemsize,
                  bits_of(masked.array.data) | bits_of(values.on_device) | in_values.step_bits() |
                      around_places.step_bits() | masked.places.step_bits());
    int64_t *positions;
    Scratch scratch(system, {{positions, hits->is_counted ? hits->count : 0}});
    if (positions) {
        write_positions(system, hits, reinterpret_cast<char *>(positions), sizeof *positions);
    }
    for_each(system, pieces.count,
             PutSlices{values, masked.array.data, in_values, around_places, masked.places,
                       Divisor(size_of(&around, ~axis_bits(0, first + 1)), in_values.size),
                       Divisor(hits->count, in_values.size), pieces, positions, Tiles(hits).bits});
}

/* One value from the host fills contiguous rows several items at a time. `item` has 16 bytes. */
void repeat_along_rows(char *item, nds_array &array, nds_array &values) {
    int64_t &length = array.shape[array.ndim - 1], &step = array.strides[array.ndim - 1];
    values.data = static_cast<char *>(std::memcpy(item, values.data, values.itemsize));
    while (array.itemsize <= 8 && step == array.itemsize && length % 2 == 0) {
        std::memcpy(item + step, item, step);
        values.shape[values.ndim - 1] = length /= 2;
        values.itemsize = array.itemsize = step *= 2;
    }
}

} // namespace
} // namespace nds

using namespace nds;

nds_status nds_cuda_boolean_mask(nds_cuda_call *call, const nds_array *array, nds_axes axes,
                                 const nds_cuda_hits *hits, const nds_array *out) {
    return guarded(call, [&](System &system) {
        if (size_of(out) == 0) {
            return;
        }
        Masked masked(array, axes, out);
        if (masked.has_single_items(out->data)) {
            return move_items(system, hits, masked.array.itemsize, Operand(array, false),
                              {0, masked.places.outer_step}, out->data, {masked.per_hit(), 0});
        }
        nds_array positions = index_vector(hits->count, hits->size <= INT32_MAX ? 4 : 8);
        Scratch scratch(system, {{positions.data, hits->count * positions.itemsize}});
        write_positions(system, hits, positions.data, positions.itemsize);
        take(system, array, axes, &positions, NDS_CLIP, out);
    });
}

nds_status nds_cuda_put_masked(nds_cuda_call *call, const nds_array *array, nds_axes axes,
                               const nds_cuda_hits *hits, const nds_array *values,
                               bool values_are_on_host) {
    return guarded(call, [&](System &system) {
        if (size_of(values) == 0) {
            return;
        }
        nds_array target = *array, selection = *values;
        char item[16];
        if (values_are_on_host && axes.first + axes.count < array->ndim) {
            repeat_along_rows(item, target, selection);
        }
        Operand source(&selection, values_are_on_host);
        Masked masked(&target, axes, &selection);
        if (masked.has_single_items(source.on_device)) {
            move_items(system, hits, masked.array.itemsize, source, {masked.per_hit(), 0},
                       array->data, {0, masked.places.outer_step});
        } else {
            put_slices(system, hits, masked, source);
        }
    });
}
