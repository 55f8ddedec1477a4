#include "draw.h"
#include "fuzz_families.h"

nds_status fuzz_put_masked(void) {
    shape of = draw_shape(1, 20000);
    nds_axes axes = draw_axes(of);
    nds_array mask = draw_numbers((shape){1, {size_of(of, axes)}});
    nds_hits *hits;
    nds_status status =
        nds_hits_find(passed(&mask), one_in(20) ? draw(100) : INT64_MAX, &hits, &fault);
    if (status != NDS_OK) {
        return status;
    }
    nds_array values = draw_items(spliced(of, axes, (shape){1, {nds_hits_count(hits)}}));
    nds_array array = draw_output(of, NDS_OPAQUE, values.itemsize);
    for (int axis = one_in(3) ? 0 : values.ndim; axis < values.ndim; axis++) {
        values.strides[axis] *= one_in(3);
    }
    axes = (nds_axes){(int)or_wrong(axes.first), (int)or_wrong(axes.count)};
    status = nds_put_masked(passed(&array), axes, hits, passed(&values), &fault);
    nds_hits_free(hits);
    return status;
}
