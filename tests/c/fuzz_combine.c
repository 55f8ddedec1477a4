/* Indexed writes, and combining by key. */
#include "draw.h"
#include "fuzz_families.h"
#include "runtime/status.h"

enum { MOST_ITEMS = 12000, FEW_ITEMS = 1000 };

static int64_t size(shape of) {
    return size_of(of, (nds_axes){0, of.ndim});
}

static shape draw_keys_shape(int least_ndim, int64_t most) {
    return one_in(2) ? (shape){1, {draw(most)}} : draw_shape(least_ndim, most);
}

/* Keys that stay low leave one bucket with most of them. */
static nds_array draw_keys(shape of, int64_t bound) {
    return one_in(12) ? draw_input(of, NDS_BOOL, 1)
                      : draw_indices(of, one_in(4) ? 1 + draw(bound) / 100 : bound);
}

static const int64_t *draw_ignored(void) {
    static int64_t key;
    key = draw(3) - 1;
    return one_in(3) ? &key : NULL;
}

static nds_reduction draw_step(void) {
    static const nds_reduction steps[] = {NDS_LAST, NDS_LAST, NDS_SUM, NDS_SUM, NDS_MIN, NDS_MAX};
    return (nds_reduction)or_wrong(steps[draw(6)]);
}

static nds_array draw_values(shape of, nds_reduction step) {
    return step == NDS_LAST ? draw_items(of) : draw_numbers(of);
}

/* Floats may be added to floats of another size. */
static nds_array draw_target(shape of, const nds_array *values, nds_reduction step) {
    bool resized = step == NDS_SUM && values->kind == NDS_FLOAT && one_in(2);
    return draw_output(of, values->kind, resized ? 2 << draw(3) : values->itemsize);
}

static nds_status scatter(void) {
    shape batch = draw_shape(0, 20), cells = draw_shape(0, FEW_ITEMS);
    shape picks = spliced(draw_shape(0, FEW_ITEMS), (nds_axes){0, 0}, batch);
    nds_reduction step = draw_step();
    nds_array indices = draw_indices(picks, size(cells)), values = draw_values(picks, step);
    nds_array out = draw_target(spliced(cells, (nds_axes){0, 0}, batch), &values, step);
    nds_array fill = draw_input((shape){0, {0}}, NDS_OPAQUE, out.itemsize);
    return nds_scatter_reduce(passed(&indices), passed(&values), (int)or_wrong(batch.ndim), step,
                              one_in(2) ? fill.data : buffer(out.itemsize), passed(&out), &fault);
}

static nds_status put_along(void) {
    shape of = draw_shape(0, FEW_ITEMS), picks = of;
    uint64_t axes = (uint64_t)draw(1 << of.ndim);
    int64_t cells = 1;
    for (int axis = 0; axis < of.ndim; axis++) {
        bool indexed = axes >> axis & 1;
        cells *= indexed ? of.extents[axis] : 1;
        int64_t most = of.ndim == 1 ? MOST_ITEMS : 6;
        picks.extents[axis] = indexed || of.extents[axis] == 1 ? draw(most) : of.extents[axis];
    }
    nds_reduction step = draw_step();
    nds_array indices = draw_indices(picks, cells), values = draw_values(picks, step);
    nds_array array = draw_target(of, &values, step);
    return nds_put_along_reduce(passed(&array), (uint64_t)or_wrong((int64_t)axes), passed(&indices),
                                passed(&values), step, &fault);
}

static nds_status group_indices(void) {
    shape of = draw_keys_shape(1, MOST_ITEMS);
    int count = one_in(3) ? 2 : 1;
    int64_t groups[] = {draw(one_in(2) ? 20 : 20000), count == 2 ? draw(4) : 1};
    nds_array keys[] = {draw_keys(of, groups[0]), draw_keys(of, groups[1])};
    int64_t width = one_in(2) ? 4 : 8, *offsets = buffer(8 * groups[0] * groups[1] + 8);
    void *positions = buffer(width * size(of));
    groups[0] = one_in(40) ? -1 : groups[0];
    return nds_group_positions(passed(keys), count, groups, draw_ignored(), 0, offsets, positions,
                               width, &fault);
}

static nds_array draw_result(shape of, const nds_array *values, nds_reduction op, bool weighted) {
    bool adds = op == NDS_SUM || op == NDS_MEAN;
    if (op == NDS_COUNT || op == NDS_ARGMIN || op == NDS_ARGMAX) {
        nds_array out = draw_contiguous(of, NDS_INT, 8);
        out.swapped = false;
        return out;
    }
    if (!adds || values->kind == NDS_COMPLEX || values->kind == NDS_TIME) {
        return draw_contiguous(of, values->kind, values->itemsize);
    }
    bool reals = op == NDS_MEAN || values->kind == NDS_FLOAT || values->kind == NDS_BFLOAT ||
                 (weighted && one_in(2));
    return draw_contiguous(of, reals ? NDS_FLOAT : NDS_INT, reals ? 2 << draw(3) : 1 << draw(4));
}

static nds_status group_reduce(void) {
    enum { MOST_RESULTS = 4 };
    shape further = one_in(2) ? (shape){0, {0}} : draw_shape(1, 40);
    shape of = draw_keys_shape(0, MOST_ITEMS / (1 + size(further)) + 1);
    shape groups = {1 + one_in(4), {draw(one_in(2) ? 20 : 300), 1 + draw(9)}};
    shape rows = spliced(further, (nds_axes){0, 0}, of);
    nds_array keys[2] = {draw_keys(of, groups.extents[0]), draw_keys(of, groups.extents[1])};
    nds_array values = draw_numbers(rows), weights = draw_numbers(of);
    nds_array valid = draw_input(rows, NDS_BOOL, 1);
    nds_group_inputs inputs = {.keys = keys, .key_count = groups.ndim};
    inputs.ignore = draw_ignored();
    inputs.exempt = (uint64_t)draw(3);
    inputs.weights = one_in(3) ? passed(&weights) : NULL;
    inputs.valid = one_in(3) ? passed(&valid) : NULL;
    inputs.skip_nan = one_in(3);
    static nds_array outs[MOST_RESULTS]; /* so that the test of the stack measures the kernel */
    nds_group_result results[MOST_RESULTS];
    int count = one_in(2) ? 1 : 1 + (int)draw(MOST_RESULTS);
    for (int i = 0; i < count; i++) {
        nds_reduction op = (nds_reduction)draw(NDS_FIRST + 1);
        outs[i] =
            draw_result(spliced(further, (nds_axes){0, 0}, groups), &values, op, inputs.weights);
        nds_array empty = draw_input((shape){0, {0}}, NDS_OPAQUE, outs[i].itemsize);
        results[i].reduction = (nds_reduction)or_wrong(op);
        results[i].empty = one_in(2) ? empty.data : NULL;
        results[i].out = passed(&outs[i]);
    }
    inputs.values = passed(&values);
    return one_in(5) ? nds_group_reduce(inputs.values, keys, groups.ndim, inputs.ignore,
                                        results->reduction, results->empty, results->out, buffer(8),
                                        &fault)
                     : nds_group_reduce_many(&inputs, results, count, buffer(8), &fault);
}

static nds_status bincount(void) {
    shape of = draw_keys_shape(1, MOST_ITEMS), bins = of;
    int axis = (int)draw(of.ndim);
    bins.extents[axis] = draw(of.ndim == 1 ? 5000 : 12);
    nds_array keys = draw_keys(of, bins.extents[axis]), weights = draw_numbers(of);
    bool weighted = one_in(2);
    nds_array out = draw_contiguous(bins, weighted ? NDS_FLOAT : NDS_INT, 8);
    return nds_bincount(passed(&keys), weighted ? passed(&weights) : NULL, (int)or_wrong(axis),
                        passed(&out), &fault);
}

nds_status fuzz_combine(void) {
    static nds_status (*const calls[])(void) = {scatter,      put_along,    group_indices,
                                                group_reduce, group_reduce, bincount};
    return calls[draw(sizeof calls / sizeof *calls)]();
}
