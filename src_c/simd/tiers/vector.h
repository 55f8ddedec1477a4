/* The vector helpers, with which a topic writes a loop once for all tiers. A `vec` has VEC_BYTES,
 * divided into slots of `width` bytes. The width must be a constant 1, 2, 4 or 8. Slots are signed.
 * A flag is a slot of all ones or all zeros.
 *
 *   vec_load(from), vec_store(to, a)   at any alignment
 *   vec_repeat(value, width)           the value in every slot
 *   vec_first(a, width)                the value of the first slot
 *   vec_equal(a, b, width)             flags
 *   vec_min(a, b, width)
 *   vec_select(flags, a, b, width)     a where the flag is set, and b elsewhere
 *   vec_first_flag(flags, count, width)
 *                                      the first flag that is set in `count` vectors, which have up
 *                                      to 32 slots in all; or else the number of slots
 *   vec_lowest(a, width)               the lowest slot, in every slot
 *
 * The x86 tiers have more helpers, for loops under `#if TIER_X86` whose other form is plain C. */
#ifndef NDS_SIMD_VECTOR_H
#define NDS_SIMD_VECTOR_H

#include "simd/tiers/tiers.h"

/* AVX-512 uses the 32-byte helpers too: the loops that need them work on few items at a time. */
#if TIER_X86
#include "simd/tiers/avx2/vector.h"
#elif TIER_NEON
#include "simd/tiers/neon/vector.h"
#else
#include "simd/tiers/portable/vector.h"
#endif

#if !TIER_X86
#define EIGHT_FROM(n) n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7
#define SLOT_NUMBERS {EIGHT_FROM(0), EIGHT_FROM(8), EIGHT_FROM(16), EIGHT_FROM(24)}

/* These tiers cannot turn flags into bits quickly, so they take the lowest flagged slot number. */
NDS_INLINE int64_t vec_first_flag(const vec *flags, int count, int64_t width) {
    static const int8_t of8[] = SLOT_NUMBERS;
    static const int16_t of16[] = SLOT_NUMBERS;
    static const int32_t of32[] = SLOT_NUMBERS;
    static const int64_t of64[] = SLOT_NUMBERS;
    const char *numbers = width == 1   ? (const char *)of8
                          : width == 2 ? (const char *)of16
                          : width == 4 ? (const char *)of32
                                       : (const char *)of64;
    vec first = vec_repeat(count * VEC_BYTES / width, width);
#pragma GCC unroll 16
    for (int i = count - 1; i >= 0; i--) {
        first = vec_select(flags[i], vec_load(numbers + i * VEC_BYTES), first, width);
    }
    return vec_first(vec_lowest(first, width), width);
}
#endif

#endif
