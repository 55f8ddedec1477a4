/* Choosing between two items by a flag, without a branch. */
#ifndef NDS_SHARED_BLEND_H
#define NDS_SHARED_BLEND_H

#include "array/items.h"
#include "simd/simd.h"

#define BLEND(bits)                                                                                \
    NDS_INDEPENDENT                                                                                \
    for (int64_t i = 0; i < n; i++) {                                                              \
        uint##bits##_t from_x = nds_load##bits(x + i * (bits / 8));                                \
        uint##bits##_t from_y = nds_load##bits(y + i * (bits / 8));                                \
        uint##bits##_t all = (uint##bits##_t)(int##bits##_t)(int8_t)-(flags[i] != 0);              \
        nds_store##bits(out + i * (bits / 8), from_y ^ ((from_x ^ from_y) & all));                 \
    }

static void blend(char *out, const uint8_t *flags, const char *x, const char *y, int64_t n,
                  int64_t width) {
    switch (width) {
    case 1: BLEND(8) break;
    case 2: BLEND(16) break;
    case 4: BLEND(32) break;
    default: BLEND(64)
    }
}

#endif
