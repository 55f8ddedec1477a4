/* Converting integers, and checking their range. */
#ifndef NDS_SIMD_INTEGERS_H
#define NDS_SIMD_INTEGERS_H

#include "array/items.h"
#include "simd/tiers/tiers.h"

/* Has the sign bit unless `value` is in [0, bound): either the value is negative, or its distance
 * to the last index is. An OR of these checks many values without a branch. */
NDS_INLINE uint64_t nds_range_signs(uint64_t value, int64_t bound) {
    return value | ((uint64_t)bound - 1 - value);
}

/* Loads an integer of `width` 1, 2, 4 or 8. */
NDS_INLINE int64_t nds_load_integer(const char *item, bool is_signed, int64_t width) {
    switch (width) {
    case 1: return is_signed ? (int8_t)nds_load8(item) : (int64_t)nds_load8(item);
    case 2: return is_signed ? (int16_t)nds_load16(item) : (int64_t)nds_load16(item);
    case 4: return is_signed ? (int32_t)nds_load32(item) : (int64_t)nds_load32(item);
    default: return (int64_t)nds_load64(item);
    }
}

struct nds_integers_loops {
    /* Converts integers of `width` 1, 2, 4 or 8 to int64. */
    void (*widen)(int64_t *out, const char *items, int64_t n, bool is_signed, int64_t width);
    /* Converts int64s to `width` 4 or 8. */
    void (*narrow)(char *out, const int64_t *values, int64_t n, int64_t width);
    /* Whether every value is in [0, bound). */
    bool (*all_below)(const int64_t *values, int64_t n, int64_t bound);
};

NDS_DECLARE_TOPIC(integers);

#endif
