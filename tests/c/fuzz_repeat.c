#include "check.h"
#include "draw.h"
#include "fuzz_families.h"
#include "runtime/status.h"

enum { MOST_ITEMS = 3000, MOST_RESULT = 60000 };

nds_status fuzz_repeat(void) {
    shape of = one_in(2) ? (shape){1, {draw(MOST_ITEMS)}} : draw_shape(0, MOST_ITEMS);
    nds_axes axes = draw_axes(of);
    nds_array array = draw_items(of);
    int64_t length = nds_min(size_of(of, axes), MOST_ITEMS), n = one_in(3) ? 1 : length;
    int64_t size = size_of(of, (nds_axes){0, of.ndim});
    nds_array counts = draw_indices((shape){1, {n}}, 1 + draw(size < 100 ? 400 : 12));
    nds_repeats *repeats;
    NDS_TRY(nds_repeats_read(passed(&counts), &repeats, &fault));
    int64_t total = nds_repeats_total(repeats);
    CHECK(total >= 0);
    /* A wild count asks for more than can be allocated, so the shape is then left wrong. */
    total = nds_min(total, MOST_RESULT) * (n == 1 ? length : 1);
    total = total * (size / nds_max(length, 1)) > MOST_RESULT ? 1 : nds_min(total, MOST_RESULT);
    nds_array out =
        draw_contiguous(spliced(of, axes, (shape){1, {total}}), NDS_OPAQUE, array.itemsize);
    nds_status status = nds_repeat(passed(&array), axes, repeats, passed(&out), &fault);
    nds_repeats_free(repeats);
    return status;
}
