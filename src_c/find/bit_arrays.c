#include "find/bit_arrays.h"

#include "simd/masks.h"

bool nds_permute_to_memory_order(nds_array *array, int64_t *bit_strides) {
    int order[NDS_MAX_DIMS], count = nds_memory_order(array, 0, order);
    bool permutes = false;
    for (int i = 1; i < count; i++) {
        permutes |= order[i] < order[i - 1];
    }
    /* A broadcast axis sorts last, but vectors cannot run along it. */
    if (!permutes || array->strides[order[count - 1]] == 0 ||
        nds_shape_size(array->ndim, array->shape) == 0) {
        return false;
    }
    const nds_array original = *array;
    for (int axis = 0; axis < original.ndim; axis++) {
        bit_strides[axis] = 0;
    }
    array->ndim = count;
    for (int64_t i = count - 1, step = 1; i >= 0; step *= array->shape[i--]) {
        array->shape[i] = original.shape[order[i]];
        array->strides[i] = original.strides[order[i]];
        bit_strides[order[i]] = step;
    }
    return true;
}

bool nds_bits_follow(const nds_array *bits, const nds_array *other) {
    int order[NDS_MAX_DIMS], count = nds_memory_order(other, 0, order);
    int axis = count > 0 ? order[count - 1] - (other->ndim - bits->ndim) : -1;
    return axis >= 0 && bits->strides[axis] == 1;
}

void nds_unpack_walk(uint8_t *flags, const uint64_t *words, const nds_walk *walk, int64_t first,
                     int64_t n) {
    nds_cursor cursor;
    nds_cursor_start(&cursor, walk, first, first + n);
    for (nds_tile tile; nds_next_tile(&cursor, &tile); flags += tile.lines * tile.length) {
        NDS_SIMD(masks)->unpack(flags, words, tile.offset[NDS_SRC], tile.lines,
                                nds_walk_line_step(walk, NDS_SRC), tile.length,
                                nds_walk_inner(walk).step[NDS_SRC]);
    }
}
