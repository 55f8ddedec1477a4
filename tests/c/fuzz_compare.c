#include <string.h>

#include "check.h"
#include "draw.h"
#include "find/complex_equality.h"
#include "fuzz_families.h"
#include "runtime/status.h"

enum { MOST_ITEMS = 20000 };

static int64_t items_in(shape of) {
    return size_of(of, (nds_axes){0, of.ndim});
}

static nds_status from_bits(shape of, nds_hits **hits) {
    int64_t offset = draw(70), size = items_in(of);
    nds_array bytes = draw_contiguous((shape){1, {(offset + size + 7) / 8}}, NDS_UINT, 1);
    uint64_t state = (uint64_t)draw(256);
    for (int64_t i = 0; i < bytes.shape[0]; i++) {
        bytes.data[i] = (char)(state = hash_bytes(state, &i, 1));
    }
    NDS_TRY(nds_hits_from_bits(bytes.data, one_in(40) ? -1 : offset, size, hits, &fault));
    char *flags = buffer(size);
    CHECK(nds_hits_store(*hits, size, false, flags, NULL) == NDS_OK);
    for (int64_t i = 0; i < size; i++) {
        CHECK(flags[i] == (bytes.data[(offset + i) / 8] >> (offset + i) % 8 & 1));
    }
    return NDS_OK;
}

static nds_status draw_hits(shape of, nds_hits **hits) {
    if (one_in(3)) {
        return from_bits(of, hits);
    }
    nds_array array = draw_numbers(of);
    char value[16] = {0};
    if (items_in(of) > 0 && !one_in(3)) {
        memcpy(value, array.data, (size_t)array.itemsize);
    }
    if (array.kind == NDS_COMPLEX && !one_in(4)) {
        return nds_hits_equal_complex(passed(&array), one_in(2), value, hits, &fault);
    }
    return nds_hits_compare(passed(&array), (nds_comparison)or_wrong(draw(6)), value, hits, &fault);
}

static nds_status count_along(const nds_hits *hits, shape of) {
    uint64_t reduced = (uint64_t)draw(1 << of.ndim);
    shape kept = of;
    for (int axis = 0; axis < of.ndim; axis++) {
        kept.extents[axis] = reduced >> axis & 1 ? 1 : of.extents[axis];
    }
    nds_array out = draw_output(kept, NDS_INT, 8);
    of.extents[0] = or_wrong(of.extents[0]);
    return nds_hits_count_along(hits, of.ndim, of.extents, (uint64_t)or_wrong((int64_t)reduced),
                                passed(&out), &fault);
}

static nds_status where(const nds_hits *hits, shape of) {
    shape all = spliced(of, (nds_axes){0, 0}, (shape){(int)draw(2), {2}});
    for (int axis = 0; axis < all.ndim; axis++) {
        all.extents[axis] += all.extents[axis] == 1 ? draw(3) : 0;
    }
    nds_array x = draw_input(all, NDS_OPAQUE, 1 + draw(9));
    nds_array y = draw_input(all, NDS_OPAQUE, x.itemsize);
    nds_array out = draw_output(all, NDS_OPAQUE, x.itemsize);
    of.extents[0] = or_wrong(of.extents[0]);
    return nds_hits_where(hits, of.ndim, of.extents, passed(&x), passed(&y), passed(&out), &fault);
}

static nds_status draw_call(nds_hits **made) {
    int64_t use = draw(3);
    shape of = draw_shape(0, use == 0 ? MOST_ITEMS / 8 : MOST_ITEMS);
    NDS_TRY(draw_hits(of, &made[0]));
    switch (draw(6)) {
    case 0: NDS_TRY(nds_hits_invert(made[0], &made[2], &fault)); break;
    case 1: NDS_TRY(nds_hits_first(made[0], or_wrong(draw(MOST_ITEMS)), &made[2], &fault)); break;
    case 2:
        NDS_TRY(draw_hits(one_in(20) ? draw_shape(0, 9) : of, &made[1]));
        NDS_TRY(nds_hits_combine(made[0], (nds_logic)or_wrong(draw(3)), made[1], &made[2], &fault));
    }
    const nds_hits *hits = made[2] ? made[2] : made[0];
    if (use < 2) {
        return use == 0 ? where(hits, of) : count_along(hits, of);
    }
    bool packed = one_in(2);
    void *out = buffer(packed ? (items_in(of) + 7) / 8 : items_in(of));
    return nds_hits_store(hits, or_wrong(items_in(of)), packed, out, &fault);
}

nds_status fuzz_compare(void) {
    nds_hits *made[3] = {NULL};
    nds_status status = draw_call(made);
    for (int i = 0; i < 3; i++) {
        nds_hits_free(made[i]);
    }
    return status;
}
