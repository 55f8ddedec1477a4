/* A libFuzzer target. The bytes choose one call, valid or not, which must be safe and must give the
 * same outcome on every tier and thread count. */
#include "array/walk.h"
#include "check.h"
#include "draw.h"
#include "fuzz_families.h"
#include "runtime/parallel.h"

enum { MOST_ITEMS = 20000, FEW_ITEMS = 300 };

nds_fault fault;
static bool any_empty;

static nds_axes axes_or_wrong(nds_axes axes) {
    return (nds_axes){(int)or_wrong(axes.first), (int)or_wrong(axes.count)};
}

/* Of any size up to and past the limit, since no array has it. */
static shape draw_grid(void) {
    shape grid = draw_shape(0, INT64_MAX >> draw(63));
    grid.extents[0] = or_wrong(grid.extents[0]);
    return grid;
}

static nds_status unravel(void) {
    shape grid = draw_grid(), of = draw_shape(0, MOST_ITEMS / 4);
    nds_array indices = draw_indices(of, nds_shape_size(grid.ndim, grid.extents));
    nds_array out =
        draw_output(spliced(of, (nds_axes){0, 0}, (shape){1, {grid.ndim}}), NDS_INT, 4 << draw(2));
    return nds_unravel_index(passed(&indices), grid.ndim, grid.extents, one_in(2), passed(&out),
                             &fault);
}

static nds_status ravel(void) {
    shape grid = draw_grid(), of = draw_shape(0, MOST_ITEMS / 8);
    nds_array coords[4], out = draw_output(of, NDS_INT, 4 << draw(2));
    nds_mode modes[4];
    for (int axis = 0; axis < grid.ndim; axis++) {
        coords[axis] = draw_indices(of, grid.extents[axis]);
        passed(&coords[axis]);
        modes[axis] = (nds_mode)or_wrong(draw(4));
    }
    return nds_ravel_multi_index(coords, grid.ndim, grid.extents, modes, one_in(2), passed(&out),
                                 &fault);
}

static nds_hits *hits;

static nds_status find_hits(shape of) {
    nds_array mask = draw_numbers(of);
    return nds_hits_find(passed(&mask), or_wrong(one_in(6) ? draw(MOST_ITEMS) : INT64_MAX), &hits,
                         &fault);
}

static nds_status coords(void) {
    shape of = draw_shape(0, MOST_ITEMS);
    NDS_TRY(find_hits(of));
    int64_t width = or_wrong(4 << draw(2));
    void *out = buffer(nds_hits_count(hits) * of.ndim * nds_clamp(width, 0, 8));
    of.extents[0] = or_wrong(of.extents[0]);
    return nds_hits_coords(hits, of.ndim, of.extents, one_in(2), out, width, &fault);
}

static nds_status boolean_mask(void) {
    shape of = draw_shape(1, MOST_ITEMS);
    nds_axes axes = draw_axes(of);
    NDS_TRY(find_hits((shape){1, {size_of(of, axes)}}));
    nds_array array = draw_items(of);
    nds_array out = draw_output(spliced(of, axes, (shape){1, {nds_hits_count(hits)}}), NDS_OPAQUE,
                                array.itemsize);
    return nds_boolean_mask(passed(&array), axes_or_wrong(axes), hits, passed(&out), &fault);
}

static nds_status reduce(void) {
    shape of = draw_shape(0, MOST_ITEMS), kept = {0, {0}};
    uint64_t reduced = (uint64_t)draw(1 << of.ndim);
    bool keepdims = one_in(2);
    for (int axis = 0; axis < of.ndim; axis++) {
        kept.extents[kept.ndim] = reduced >> axis & 1 ? 1 : of.extents[axis];
        kept.ndim += keepdims || !(reduced >> axis & 1);
    }
    nds_array array = draw_numbers(of), out = draw_output(kept, NDS_INT, 8);
    reduced = (uint64_t)or_wrong((int64_t)reduced);
    return one_in(3) ? nds_count_nonzero(passed(&array), reduced, passed(&out), &fault)
                     : nds_arg_extremum(passed(&array), reduced, (unsigned)or_wrong(draw(4)),
                                        passed(&out), &any_empty, &fault);
}

static nds_status take(void) {
    shape of = draw_shape(0, FEW_ITEMS), picks = draw_shape(0, FEW_ITEMS);
    nds_axes axes = draw_axes(of);
    nds_array array = draw_items(of), indices = draw_indices(picks, size_of(of, axes));
    nds_array out = draw_output(spliced(of, axes, picks), NDS_OPAQUE, array.itemsize);
    return nds_take(passed(&array), axes_or_wrong(axes), passed(&indices),
                    (nds_mode)or_wrong(draw(4)), passed(&out), &fault);
}

static nds_status where(void) {
    shape of = draw_shape(0, MOST_ITEMS / 4);
    nds_array condition = draw_numbers(of), x = draw_items(of);
    nds_array y = draw_input(of, NDS_OPAQUE, x.itemsize),
              out = draw_output(of, NDS_OPAQUE, x.itemsize);
    return nds_where(passed(&condition), passed(&x), passed(&y), passed(&out), &fault);
}

static nds_status take_along(void) {
    shape of = draw_shape(0, FEW_ITEMS);
    nds_axes axes = draw_axes(of);
    shape picks = of;
    for (int axis = axes.first; axis < axes.first + axes.count; axis++) {
        picks.extents[axis] = draw(9);
    }
    nds_array array = draw_items(of), indices = draw_indices(picks, size_of(of, axes));
    nds_array out = draw_output(picks, NDS_OPAQUE, array.itemsize);
    uint64_t bits = (uint64_t)or_wrong(((1 << axes.count) - 1) << axes.first);
    const void *fill = one_in(2) ? buffer(array.itemsize) : NULL;
    return nds_take_along(passed(&array), bits, passed(&indices), fill, passed(&out), &fault);
}

static nds_status shuffle(void) {
    shape of = draw_shape(0, MOST_ITEMS / 4);
    nds_axes axes = axes_or_wrong(draw_axes(of));
    nds_array array = draw_items(of), out = draw_output(of, NDS_OPAQUE, array.itemsize);
    uint64_t key = (uint64_t)draw(INT64_MAX);
    if (one_in(2)) {
        NDS_TRY(nds_shuffle(&array, (nds_axes){0, 0}, key, &out, &fault));
        array = out;
    }
    return one_in(2) ? nds_shuffle(passed(&array), axes, key, passed(&out), &fault)
                     : nds_permuted(passed(&array), axes.first, key, passed(&out), &fault);
}

static nds_status invert(void) {
    shape of = {1, {draw(MOST_ITEMS / 4)}};
    int64_t n = of.extents[0];
    nds_array order = draw_indices(of, n);
    if (one_in(2)) {
        order = draw_contiguous(of, NDS_INT, 4 << draw(2));
        NDS_TRY(nds_permutation(n, (uint64_t)draw(256), order.data, order.itemsize, &fault));
    }
    return nds_invert_permutation(passed(&order), buffer(8 * n), &fault);
}

static nds_status ragged_hits(void) {
    shape of = one_in(2) ? (shape){1, {draw(MOST_ITEMS)}} : draw_shape(1, MOST_ITEMS);
    NDS_TRY(find_hits(of));
    int depth = 1 + (int)draw(3);
    nds_rows levels[3];
    for (int level = depth - 1; level >= 0; level--) {
        levels[level] = draw_rows(level == depth - 1 ? of.extents[0] : levels[level + 1].count);
    }
    if (one_in(3)) {
        nds_rows rows = levels[depth - 1];
        return nds_ragged_kept_offsets(hits, rows, buffer(8 * rows.count + 8), &fault);
    }
    int64_t width = 4 << draw(2);
    void *out = buffer(nds_hits_count(hits) * (depth + of.ndim) * width);
    return nds_ragged_coords(hits, depth, levels, of.ndim, of.extents, one_in(2), out, width,
                             &fault);
}

static nds_status ragged_rows(void) {
    shape of = one_in(2) ? (shape){1, {draw(MOST_ITEMS / 4)}} : draw_shape(1, MOST_ITEMS / 8);
    nds_rows rows = draw_rows(of.extents[0]);
    if (one_in(3)) {
        nds_array values = draw_items(of), out = draw_contiguous(of, NDS_OPAQUE, values.itemsize);
        return nds_ragged_permuted(passed(&values), rows, (uint64_t)draw(256), passed(&out),
                                   &fault);
    }
    nds_array values = draw_numbers(of);
    nds_array out =
        draw_contiguous(spliced(of, (nds_axes){0, 1}, (shape){1, {rows.count}}), NDS_INT, 8);
    return one_in(3) ? nds_ragged_count_nonzero(passed(&values), rows, passed(&out), &fault)
                     : nds_ragged_arg_extremum(passed(&values), rows, (unsigned)or_wrong(draw(4)),
                                               passed(&out), &any_empty, &fault);
}

static nds_status (*const CALLS[])(void) = {
    unravel,   ravel,       coords,          boolean_mask, reduce,       take,
    where,     take_along,  fuzz_combine,    fuzz_combine, fuzz_combine, shuffle,
    invert,    ragged_hits, ragged_rows,     fuzz_compare, fuzz_top_k,   fuzz_sample,
    fuzz_rows, fuzz_repeat, fuzz_put_masked, fuzz_unique};

/* What a failed call wrote may differ from run to run, so only its fault counts. */
static uint64_t outcome(const uint8_t *bytes, size_t count, nds_status *status) {
    fault = (nds_fault){0, 0, NULL};
    any_empty = false;
    hits = NULL;
    start_drawing(bytes, count);
    *status = CALLS[draw(sizeof CALLS / sizeof *CALLS)]();
    nds_hits_free(hits);
    uint64_t written = finish_drawing();
    CHECK((*status == NDS_OK) == (fault.message == NULL));
    const uint64_t parts[] = {*status, (uint64_t)fault.position, (uint64_t)fault.operand, any_empty,
                              *status == NDS_OK ? written : 0};
    return hash_bytes(0, parts, sizeof parts);
}

nds_status check_call(const uint8_t *bytes, size_t count) {
    nds_status status;
    CHECK(nds_use_simd("portable"));
    nds_set_num_threads(1);
    nds_set_grain(0);
    uint64_t expected = outcome(bytes, count, &status);
    for (int tier = 0; nds_simd_available(tier); tier++) {
        CHECK(nds_use_simd(nds_simd_available(tier)));
        nds_set_num_threads(2);
        nds_set_grain(INT64_C(64) << (expected + (uint64_t)tier) % 13);
        CHECK(outcome(bytes, count, &status) == expected);
    }
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    check_call(bytes, count);
    return 0;
}
