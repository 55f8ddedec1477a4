/* The distinct items and rows of an array. */
#include "draw.h"
#include "fuzz_families.h"
#include "runtime/status.h"

enum { MOST_ITEMS = 12000 };

/* It is sometimes left out, and now and then given though the options did not allow it. */
static int64_t *draw_result(unsigned options, unsigned own, int64_t count) {
    return ((options & own) && !one_in(8)) || one_in(40) ? buffer(8 * count) : NULL;
}

nds_status fuzz_unique(void) {
    shape of = one_in(2) ? (shape){1, {draw(MOST_ITEMS)}} : draw_shape(1, MOST_ITEMS);
    of.ndim = of.ndim > 2 && !one_in(20) ? 2 : of.ndim;
    nds_array items = one_in(2) ? draw_numbers(of) : draw_indices(of, 1 + draw(3000));
    unsigned options = (unsigned)or_wrong(draw(32));
    nds_unique *found;
    NDS_TRY(nds_unique_find(passed(&items), options, &found, &fault));
    int64_t count = nds_unique_count(found);
    void *values = buffer(count * (items.ndim == 2 ? items.shape[1] : 1) * items.itemsize);
    int64_t *index = draw_result(options, NDS_UNIQUE_INDEX, count);
    int64_t *inverse = draw_result(options, NDS_UNIQUE_INVERSE, items.shape[0]);
    int64_t *counts = draw_result(options, NDS_UNIQUE_COUNTS, count);
    nds_status status = nds_unique_write(found, values, index, inverse, counts, &fault);
    nds_unique_free(found);
    return status;
}
