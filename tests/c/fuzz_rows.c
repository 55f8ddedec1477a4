#include "draw.h"
#include "fuzz_families.h"

enum { MOST_ITEMS = 12000 };

static shape draw_values_shape(void) {
    return one_in(2) ? (shape){1, {draw(MOST_ITEMS)}} : draw_shape(1, MOST_ITEMS);
}

static nds_status pad(void) {
    shape of = one_in(2) ? (shape){1, {draw(600)}} : draw_shape(1, 600);
    nds_array values = draw_items(of);
    nds_rows rows = draw_rows(of.extents[0]);
    int64_t inner = size_of(of, (nds_axes){1, of.ndim - 1});
    shape padded = {2, {rows.count, draw(one_in(2) ? 6 : 2 + 60 / (inner + 1))}};
    nds_array out =
        draw_contiguous(spliced(of, (nds_axes){0, 1}, padded), NDS_OPAQUE, values.itemsize);
    nds_array fill = draw_input((shape){0, {0}}, NDS_OPAQUE, values.itemsize);
    return nds_ragged_pad(passed(&values), rows.offsets, rows.offsets + 1, fill.data, one_in(2),
                          passed(&out), &fault);
}

static bool is_whole(const nds_array *array) {
    return array->kind == NDS_BOOL || array->kind == NDS_INT || array->kind == NDS_UINT;
}

static nds_array draw_totals(shape of, const nds_array *values, const nds_array *weights,
                             nds_reduction reduction) {
    if (reduction > NDS_MEAN || values->kind == NDS_TIME || values->kind == NDS_COMPLEX) {
        return draw_contiguous(of, values->kind, values->itemsize);
    }
    bool wraps = reduction == NDS_SUM && is_whole(values) && (!weights || is_whole(weights));
    return draw_contiguous(of, wraps ? NDS_INT : NDS_FLOAT, wraps ? 8 : 2 << draw(3));
}

static nds_status reduce(void) {
    shape of = draw_values_shape();
    nds_array values = draw_numbers(of);
    nds_rows rows = draw_rows(of.extents[0]);
    shape per_row = spliced(of, (nds_axes){0, 1}, (shape){1, {rows.count}});
    if (one_in(3)) {
        nds_array initial = draw_input((shape){0, {0}}, values.kind, values.itemsize);
        nds_array out = draw_contiguous(per_row, values.kind, values.itemsize);
        return nds_ragged_extremum(passed(&values), rows, (unsigned)or_wrong(draw(4)),
                                   one_in(2) ? initial.data : NULL, passed(&out), buffer(1),
                                   &fault);
    }
    bool mean = one_in(2);
    nds_array out = draw_totals(per_row, &values, NULL, mean ? NDS_MEAN : NDS_SUM);
    return nds_ragged_sum(passed(&values), rows, mean, passed(&out), &fault);
}

static nds_status take_reduce(void) {
    shape of = draw_shape(1, 2000);
    int64_t inner = size_of(of, (nds_axes){1, of.ndim - 1}), most = MOST_ITEMS / (inner + 1);
    bool even = one_in(2);
    shape picks = even ? draw_shape(1, most) : (shape){1, {draw(most + 1)}};
    nds_rows rows = even ? (nds_rows){NULL, size_of(picks, (nds_axes){0, picks.ndim - 1})}
                         : draw_rows(picks.extents[0]);
    nds_reduction reduction = (nds_reduction)or_wrong(NDS_SUM + draw(4));
    nds_array array = draw_numbers(of), indices = draw_indices(picks, of.extents[0]);
    nds_array weights = draw_numbers(picks);
    bool weighted = reduction <= NDS_MEAN ? one_in(2) : one_in(40);
    nds_array out = draw_totals(spliced(of, (nds_axes){0, 1}, (shape){1, {rows.count}}), &array,
                                weighted ? &weights : NULL, reduction);
    nds_array empty = draw_input((shape){0, {0}}, out.kind, out.itemsize);
    return nds_take_reduce(passed(&array), passed(&indices), rows,
                           weighted ? passed(&weights) : NULL, reduction,
                           one_in(2) ? empty.data : NULL, passed(&out), buffer(8), &fault);
}

nds_status fuzz_rows(void) {
    static nds_status (*const calls[])(void) = {pad, reduce, reduce, take_reduce, take_reduce};
    return calls[draw(sizeof calls / sizeof *calls)]();
}
