/* The vector helpers of simd/tiers/vector.h, in plain C. */
#ifndef NDS_SIMD_PORTABLE_VECTOR_H
#define NDS_SIMD_PORTABLE_VECTOR_H

#include <string.h>

#include "runtime/compiler.h"

typedef union {
    int8_t of8[16];
    int16_t of16[8];
    int32_t of32[4];
    int64_t of64[2];
} vec;
enum { VEC_BYTES = 16 };

/* The loop is kept whole, so that the compiler can turn it into one instruction. */
#define EACH_SLOT(bits) _Pragma("GCC unroll 1") for (int i = 0; i < 128 / bits; i++)

/* Returns the vector that has `value(slot)` in each slot. Few baseline instruction sets compare
 * slots of 8 bytes, so those stay scalar. */
#define RETURN_SLOTS(width, value)                                                                 \
    vec result;                                                                                    \
    switch (width) {                                                                               \
    case 1: EACH_SLOT(8) { result.of8[i] = (int8_t)(value(of8[i]));                                \
        }                                                                                          \
        break;                                                                                     \
    case 2: EACH_SLOT(16) { result.of16[i] = (int16_t)(value(of16[i]));                            \
        }                                                                                          \
        break;                                                                                     \
    case 4: EACH_SLOT(32) { result.of32[i] = (int32_t)(value(of32[i]));                            \
        }                                                                                          \
        break;                                                                                     \
    default: result.of64[0] = value(of64[0]), result.of64[1] = value(of64[1]);                     \
    }                                                                                              \
    return result

NDS_INLINE vec vec_load(const void *from) {
    vec a;
    memcpy(&a, from, sizeof a);
    return a;
}

NDS_INLINE void vec_store(void *to, vec a) {
    memcpy(to, &a, sizeof a);
}

#define REPEATED(slot) value
NDS_INLINE vec vec_repeat(int64_t value, int64_t width) {
    RETURN_SLOTS(width, REPEATED);
}

NDS_INLINE int64_t vec_first(vec a, int64_t width) {
    return width == 1 ? a.of8[0] : width == 2 ? a.of16[0] : width == 4 ? a.of32[0] : a.of64[0];
}

#define EQUAL(slot) -(a.slot == b.slot)
NDS_INLINE vec vec_equal(vec a, vec b, int64_t width) {
    RETURN_SLOTS(width, EQUAL);
}

#define SELECTED(slot) (b.slot ^ ((a.slot ^ b.slot) & flags.slot))
NDS_INLINE vec vec_select(vec flags, vec a, vec b, int64_t width) {
    RETURN_SLOTS(width, SELECTED);
}

#define LOWER(slot) (a.slot < b.slot ? a.slot : b.slot)
NDS_INLINE vec vec_min(vec a, vec b, int64_t width) {
    RETURN_SLOTS(width, LOWER);
}

#define RETURN_LOWEST(bits)                                                                        \
    {                                                                                              \
        int##bits##_t lowest = INT##bits##_MAX;                                                    \
        EACH_SLOT(bits) {                                                                          \
            lowest = a.of##bits[i] < lowest ? a.of##bits[i] : lowest;                              \
        }                                                                                          \
        return vec_repeat(lowest, width);                                                          \
    }
NDS_INLINE vec vec_lowest(vec a, int64_t width) {
    switch (width) {
    case 1: RETURN_LOWEST(8)
    case 2: RETURN_LOWEST(16)
    case 4: RETURN_LOWEST(32)
    default: return vec_repeat(nds_min(a.of64[0], a.of64[1]), width);
    }
}

#endif
