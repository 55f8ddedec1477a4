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
    bool mean = one_in(2), wraps = !mean && (values.kind == NDS_INT || values.kind == NDS_UINT);
    nds_array out = draw_contiguous(per_row, wraps ? NDS_INT : NDS_FLOAT, wraps ? 8 : 2 << draw(3));
    return nds_ragged_sum(passed(&values), rows, mean, passed(&out), &fault);
}

nds_status fuzz_rows(void) {
    return one_in(3) ? pad() : reduce();
}
