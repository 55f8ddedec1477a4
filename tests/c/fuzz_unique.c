/* The distinct items and rows of an array. */
#include "draw.h"
#include "fuzz_families.h"
#include "runtime/status.h"

enum { MOST_ITEMS = 12000 };

/* It is sometimes left out, and now and then given though the options did not allow it. */
static void *draw_result(unsigned options, unsigned own, int64_t bytes) {
    return ((options & own) && !one_in(8)) || one_in(40) ? buffer(bytes) : NULL;
}

nds_status fuzz_unique(void) {
    shape of = one_in(2) ? (shape){1, {draw(MOST_ITEMS)}} : draw_shape(1, MOST_ITEMS);
    nds_array items = one_in(2) ? draw_numbers(of) : draw_indices(of, 1 + draw(3000));
    unsigned options = (unsigned)or_wrong(draw(64));
    nds_unique *found;
    NDS_TRY(nds_unique_find(passed(&items), options, &found, &fault));
    int64_t count = nds_unique_count(found);
    int64_t length =
        options & NDS_UNIQUE_FLAT ? size_of(of, (nds_axes){0, of.ndim}) : items.shape[0];
    int64_t width = one_in(2) ? 4 : 8;
    void *values = buffer(count * (length ? size_of(of, (nds_axes){0, of.ndim}) / length : 0) *
                          items.itemsize);
    void *index = draw_result(options, NDS_UNIQUE_INDEX, count * width);
    void *inverse = draw_result(options, NDS_UNIQUE_INVERSE, length * width);
    int64_t *counts = draw_result(options, NDS_UNIQUE_COUNTS, count * 8);
    nds_status status = nds_unique_write_as(found, values, index, inverse, width, counts, &fault);
    nds_unique_free(found);
    return status;
}
