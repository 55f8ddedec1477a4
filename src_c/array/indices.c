#include "array/indices.h"

#include "array/items.h"
#include "array/pin.h"
#include "runtime/parallel.h"
#include "simd/coords.h"
#include "simd/copy.h"
#include "simd/integers.h"

static void wrap(int64_t *values, int64_t n, int64_t bound, bool is_signed) {
    for (int64_t i = 0; i < n; i++) {
        int64_t value = values[i];
        /* Most are within one turn, and those need neither a branch nor a division. */
        int64_t turned =
            value + (value < 0 && is_signed ? bound : 0) - (value >= bound ? bound : 0);
        if (NDS_UNLIKELY((uint64_t)turned >= (uint64_t)bound)) {
            turned = is_signed ? value % bound : (int64_t)((uint64_t)value % (uint64_t)bound);
            turned += turned < 0 ? bound : 0;
        }
        values[i] = turned;
    }
}

static void clip(int64_t *values, int64_t n, int64_t bound, bool is_signed) {
    int64_t for_negative = is_signed ? 0 : bound - 1;
    for (int64_t i = 0; i < n; i++) {
        values[i] = values[i] < 0 ? for_negative : nds_min(values[i], bound - 1);
    }
}

static void count_from_end(int64_t *values, int64_t n, int64_t bound) {
    for (int64_t i = 0; i < n; i++) {
        values[i] += values[i] < 0 ? bound : 0;
    }
}

/* Returns them packed and in this machine's byte order, in `staged` unless they were so already. */
static const char *read_native(const nds_view *indices, int64_t first, int64_t n, int64_t *staged) {
    const char *items = nds_view_read(indices, first, n, staged);
    if (!indices->swapped) {
        return items;
    }
    NDS_SIMD(copy)->swap_bytes((char *)staged, items, n, indices->width);
    return (const char *)staged;
}

bool nds_add_indices(const nds_view *indices, int64_t first, int64_t n, int64_t bound,
                     int64_t scale, int64_t *totals) {
    int64_t staged[NDS_BATCH];
    const char *items = read_native(indices, first, n, staged);
    nds_digits digits = {.data = items,
                         .width = indices->width,
                         .is_signed = indices->kind == NDS_INT,
                         .streams = items != (const char *)staged,
                         .base = bound,
                         .scale = scale};
    return NDS_SIMD(coords)->add_digits(totals, &digits, n);
}

void nds_load_indices(const nds_view *indices, int64_t first, int64_t n, int64_t *out) {
    int64_t staged[NDS_BATCH];
    const char *items = read_native(indices, first, n, staged);
    NDS_SIMD(integers)->widen(out, items, n, indices->kind == NDS_INT, indices->width);
    nds_pinned_copy(out);
    if (indices->contiguous && (indices->walk.size - first) * indices->width > nds_grain()) {
        /* The next batch arrives while the caller works on this one. */
        nds_prefetch_span(indices->data + first * indices->width, n * indices->width,
                          n * indices->width);
    }
}

/* Returns how many values come before the first bad one. */
static int64_t apply_mode(int64_t *values, int64_t n, bool is_signed, int64_t bound,
                          nds_mode mode) {
    if (NDS_SIMD(integers)->all_below(values, n, bound)) {
        return n;
    }
    if (mode == NDS_WRAP && bound > 0) {
        wrap(values, n, bound, is_signed);
    } else if (mode == NDS_CLIP && bound > 0) {
        clip(values, n, bound, is_signed);
    } else if (mode == NDS_FROM_END && is_signed) {
        count_from_end(values, n, bound);
    }
    if (NDS_SIMD(integers)->all_below(values, n, bound)) {
        return n;
    }
    int64_t i = 0, least = mode == NDS_MISSING && is_signed ? INT64_MIN : 0;
    while (i < n && values[i] >= least && values[i] < bound) {
        i++;
    }
    return i;
}

int64_t nds_read_indices(const nds_view *indices, int64_t first, int64_t n, int64_t bound,
                         nds_mode mode, int64_t *out) {
    nds_load_indices(indices, first, n, out);
    int64_t good = apply_mode(out, n, indices->kind == NDS_INT, bound, mode);
    return good == n ? NDS_NO_FAULT : first + good;
}
