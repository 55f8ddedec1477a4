#include "array/indices.h"

#include "runtime/parallel.h"
#include "simd/simd.h"

/* `is_signed` is false for uint64, whose upper half reads as negative here. */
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

int64_t nds_read_indices(const nds_view *indices, int64_t first, int64_t n, int64_t bound,
                         nds_mode mode, int64_t *out) {
    int64_t staged[NDS_BATCH];
    bool is_signed = indices->kind == NDS_INT;
    const char *items = nds_view_read(indices, first, n, staged);
    if (indices->swapped) {
        nds_simd->swap_bytes((char *)staged, items, n, indices->width);
        items = (const char *)staged;
    }
    nds_simd->widen(out, items, n, is_signed, indices->width);
    if (nds_simd->all_below(out, n, bound)) {
        return NDS_NO_FAULT;
    }
    if (mode == NDS_WRAP && bound > 0) {
        wrap(out, n, bound, is_signed);
    } else if (mode == NDS_CLIP && bound > 0) {
        clip(out, n, bound, is_signed);
    } else if (mode == NDS_FROM_END && is_signed) {
        count_from_end(out, n, bound);
    }
    if (nds_simd->all_below(out, n, bound)) {
        return NDS_NO_FAULT;
    }
    int64_t i = 0;
    while ((uint64_t)out[i] < (uint64_t)bound) {
        i++;
    }
    return first + i;
}
