/* top_k, and batches of inverse permutations. */
#include "draw.h"
#include "fuzz_families.h"
#include "runtime/status.h"

enum { MOST_ITEMS = 12000 };

static int64_t draw_k(int64_t length) {
    return one_in(3) ? length : draw(1 + (one_in(2) ? length : nds_min(length, 40)));
}

static nds_status dense_top_k(void) {
    shape of = draw_shape(1, MOST_ITEMS), best = {0, {0}};
    uint64_t axes = 1 + (uint64_t)draw((1 << of.ndim) - 1);
    int lowest = nds_lowest_bit(axes);
    int64_t length = 1;
    for (int axis = 0; axis < of.ndim; axis++) {
        bool searched = axes >> axis & 1;
        length *= searched ? of.extents[axis] : 1;
        best.extents[best.ndim] = of.extents[axis];
        best.ndim += !searched || axis == lowest;
    }
    best.extents[lowest] = draw_k(length) + one_in(30);
    nds_array array = draw_numbers(of), indices = draw_contiguous(best, NDS_INT, 8);
    nds_array values = draw_contiguous(best, NDS_OPAQUE, array.itemsize);
    return nds_top_k(passed(&array), (uint64_t)or_wrong((int64_t)axes), one_in(2), passed(&values),
                     passed(&indices), &fault);
}

static nds_status ragged_top_k(void) {
    shape of = one_in(2) ? (shape){1, {draw(MOST_ITEMS)}} : draw_shape(1, MOST_ITEMS / 2);
    int64_t items = of.extents[0];
    nds_rows rows = draw_rows(items), best = rows;
    nds_array array = draw_numbers(of);
    if (!one_in(3)) {
        int64_t *offsets = buffer(8 * rows.count + 8), k = draw_k(items), excess = one_in(30);
        for (int64_t row = 0; row < rows.count; row++) {
            int64_t length =
                nds_clamp(rows.offsets[row + 1], 0, items) - nds_clamp(rows.offsets[row], 0, items);
            offsets[row + 1] = offsets[row] + nds_clamp(length + excess, 0, k);
        }
        best.offsets = offsets;
        of.extents[0] = offsets[rows.count];
    }
    nds_array indices = draw_contiguous(of, NDS_INT, 8);
    nds_array values = draw_contiguous(of, NDS_OPAQUE, array.itemsize);
    return nds_ragged_top_k(passed(&array), rows, one_in(2), best,
                            one_in(2) ? passed(&values) : NULL, passed(&indices), &fault);
}

static nds_status invert_batch(void) {
    shape of = draw_shape(1, MOST_ITEMS / 4);
    int axis = (int)draw(of.ndim);
    int64_t n = of.extents[axis], size = size_of(of, (nds_axes){0, of.ndim});
    nds_array orders = draw_indices(of, n);
    if (!one_in(3)) {
        orders = draw_contiguous(of, NDS_INT, 8);
        int64_t inner = size_of(of, (nds_axes){axis + 1, of.ndim - axis - 1});
        for (int64_t i = 0; i < size; i++) {
            ((int64_t *)orders.data)[i] = i / inner % n;
        }
        NDS_TRY(nds_permuted(&orders, axis, (uint64_t)draw(256), &orders, &fault));
    }
    return nds_invert_permutations(passed(&orders), (int)or_wrong(axis), buffer(8 * size), &fault);
}

nds_status fuzz_top_k(void) {
    static nds_status (*const calls[])(void) = {dense_top_k, dense_top_k, ragged_top_k,
                                                invert_batch};
    return calls[draw(sizeof calls / sizeof *calls)]();
}
