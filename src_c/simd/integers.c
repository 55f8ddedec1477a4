#include "simd/integers.h"

NDS_INLINE void widen_as(int64_t *restrict out, const char *items, int64_t n, bool is_signed,
                         int64_t width) {
    for (int64_t i = 0; i < n; i++) {
        out[i] = nds_load_integer(items + i * width, is_signed, width);
    }
}

static void widen(int64_t *restrict out, const char *items, int64_t n, bool is_signed,
                  int64_t width) {
    switch (width) {
    case 1: widen_as(out, items, n, is_signed, 1); break;
    case 2: widen_as(out, items, n, is_signed, 2); break;
    case 4: widen_as(out, items, n, is_signed, 4); break;
    default: memcpy(out, items, (size_t)n * sizeof *out);
    }
}

static void narrow(char *restrict out, const int64_t *values, int64_t n, int64_t width) {
    if (width == 8) {
        memcpy(out, values, (size_t)n * sizeof *values);
        return;
    }
    for (int64_t i = 0; i < n; i++) {
        nds_store_index(out, i, values[i], 4);
    }
}

static bool all_below(const int64_t *values, int64_t n, int64_t bound) {
    uint64_t signs = 0;
#pragma GCC unroll 4
    for (int64_t i = 0; i < n; i++) {
        signs |= nds_range_signs((uint64_t)values[i], bound);
    }
    return signs >> 63 == 0;
}

NDS_DEFINE_TOPIC(integers) = {
    .widen = widen,
    .narrow = narrow,
    .all_below = all_below,
};
