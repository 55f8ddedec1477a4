#include <string.h>

#include "check.h"
#include "draw.h"
#include "fuzz_families.h"
#include "runtime/status.h"
#include "sample/lanes.h"

enum { MOST = 3000 };

static int64_t draw_population(void) {
    return one_in(2) ? draw(16 * MOST >> draw(5)) : (INT64_MAX >> draw(52)) - draw(1 << 11);
}

/* Mostly valid: with each byte's top bit clear, few items are negative, NaN or infinite. */
static nds_array draw_weights(int64_t n) {
    shape of = {1, {n}};
    nds_array weights = draw_numbers(of);
    if (!one_in(8)) {
        weights = draw_contiguous(of, weights.kind, weights.itemsize);
        int64_t kept_bits = one_in(2) ? 0x7B : draw(0x80) & 0x7B;
        for (int64_t i = 0; i < n * weights.itemsize; i++) {
            weights.data[i] = (char)(draw(256) & kept_bits);
        }
        weights.swapped = one_in(5);
    }
    return weights;
}

static nds_status choice(void) {
    bool weighted = one_in(2), replace = one_in(2);
    int64_t n = weighted ? draw(MOST / 4) : draw_population();
    int64_t size = draw(replace ? MOST : nds_min(n, MOST) + 2);
    nds_array weights = draw_weights(weighted ? n : 0);
    int64_t *out = buffer(8 * size);
    NDS_TRY(nds_choice(or_wrong(n), size, replace, weighted ? passed(&weights) : NULL,
                       (uint64_t)draw(256), out, &fault));
    for (int64_t i = 0; i < size; i++) {
        CHECK(out[i] >= 0);
    }
    return NDS_OK;
}

static nds_status choice_slices(void) {
    shape of = draw_shape(0, MOST / 8);
    nds_axes axes = draw_axes(of);
    int64_t n = size_of(of, axes);
    nds_array array = draw_items(of), weights = draw_weights(nds_min(n, MOST));
    nds_array out = draw_output(spliced(of, axes, draw_shape(0, 24)), NDS_OPAQUE, array.itemsize);
    return nds_choice_slices(passed(&array), axes, one_in(2), one_in(2) ? passed(&weights) : NULL,
                             (uint64_t)draw(256), passed(&out), &fault);
}

static nds_status choice_lanes(void) {
    bool weighted = one_in(2), replace = one_in(2);
    int64_t lanes = draw(one_in(2) ? 3 : 40), most = 2 * MOST / (lanes + 1);
    int64_t n = weighted || one_in(2) ? draw(most) : draw_population();
    int64_t k = draw((replace ? most : nds_min(n, most)) / (one_in(2) ? 40 : 4) + 2);
    nds_array weights = draw_weights(weighted ? lanes * n : 0);
    int64_t *out = buffer(8 * lanes * k);
    n = or_wrong(n);
    NDS_TRY(nds_choice_lanes(lanes, n, k, replace, weighted ? passed(&weights) : NULL,
                             (uint64_t)draw(256), out, &fault));
    for (int64_t i = 0; i < lanes * k; i++) {
        CHECK(out[i] >= 0 && out[i] < n);
    }
    return NDS_OK;
}

static nds_status ragged_choice(void) {
    int64_t items = draw(2 * MOST), k = draw(one_in(2) ? 4 : 80);
    nds_rows rows = draw_rows(items);
    int64_t count = nds_max(rows.count, 0), *samples = buffer(8 * count + 8);
    samples[0] = 0;
    for (int64_t row = 0; row < count; row++) {
        int64_t length =
            nds_clamp(rows.offsets[row + 1], 0, items) - nds_clamp(rows.offsets[row], 0, items);
        samples[row + 1] = samples[row] + nds_clamp(length, 0, k);
    }
    nds_array weights = draw_weights(items);
    return nds_ragged_choice(rows, (nds_rows){samples, count}, one_in(2),
                             one_in(2) ? passed(&weights) : NULL, (uint64_t)draw(256),
                             buffer(8 * samples[count]), &fault);
}

static nds_status lazy(void) {
    nds_lazy_slice slice = {draw_population(), (uint64_t)draw(256), 0, 1 + draw(5), 0};
    slice.length = draw(nds_min(slice.n / slice.step, MOST) + 1);
    if (one_in(2) && slice.n > 0) {
        slice.start = slice.n - 1, slice.step = -slice.step;
    }
    slice.start = or_wrong(slice.start), slice.step = or_wrong(slice.step);
    if (one_in(2)) {
        shape of = draw_shape(0, MOST);
        bool inverse = one_in(4);
        nds_array input = draw_indices(of, inverse ? slice.n : slice.length);
        const nds_array *given = passed(&input); /* NULL asks for every item */
        int64_t *out = buffer(8 * (given ? size_of(of, (nds_axes){0, of.ndim}) : slice.length));
        return (inverse ? nds_lazy_positions : nds_lazy_items)(slice, given, out, &fault);
    }
    nds_array items = draw_contiguous((shape){1, {slice.length}}, NDS_INT, 8);
    int64_t *values = buffer(8 * slice.length), *positions = buffer(8 * slice.length);
    NDS_TRY(nds_lazy_items(slice, NULL, values, &fault));
    memcpy(items.data, values, (size_t)slice.length * 8);
    CHECK(nds_lazy_positions(slice, &items, positions, &fault) == NDS_OK);
    for (int64_t i = 0; i < slice.length; i++) {
        CHECK(positions[i] == i);
    }
    return NDS_OK;
}

nds_status fuzz_sample(void) {
    if (one_in(3)) {
        return one_in(2) ? choice_lanes() : ragged_choice();
    }
    return one_in(3) ? lazy() : one_in(2) ? choice() : choice_slices();
}
