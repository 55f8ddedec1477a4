#include "simd/integers.h"

#include "array/items.h"

#define WIDEN(bits)                                                                                \
    for (int64_t i = 0; i < n; i++) {                                                              \
        uint##bits##_t value = nds_load##bits(items + i * (bits / 8));                             \
        out[i] = is_signed ? (int64_t)(int##bits##_t)value : (int64_t)value;                       \
    }

static void widen(int64_t *restrict out, const char *items, int64_t n, bool is_signed,
                  int64_t width) {
    switch (width) {
    case 1: WIDEN(8) break;
    case 2: WIDEN(16) break;
    case 4: WIDEN(32) break;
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
