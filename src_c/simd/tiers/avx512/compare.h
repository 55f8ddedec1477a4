/* The comparison of simd/compare.c, for AVX-512, whose comparisons give bits directly. */
#ifndef NDS_SIMD_AVX512_COMPARE_H
#define NDS_SIMD_AVX512_COMPARE_H

#include <immintrin.h>

#include "runtime/compiler.h"

/* The comparison is signed, so both of its sides are moved by the sign bit. */
#define RETURN_MISSES(bits, keys, negative)                                                        \
    {                                                                                              \
        const int##bits##_t sign = INT##bits##_MIN;                                                \
        if (range.mirrors) {                                                                       \
            keys = _mm512_xor_si512(                                                               \
                keys, _mm512_and_si512(negative, _mm512_set1_epi##bits(INT##bits##_MAX)));         \
        }                                                                                          \
        keys = _mm512_sub_epi##bits(keys, _mm512_set1_epi##bits((int##bits##_t)range.low ^ sign)); \
        return _mm512_cmpgt_epi##bits##_mask(                                                      \
            keys, _mm512_set1_epi##bits((int##bits##_t)range.span ^ sign));                        \
    }

NDS_INLINE uint64_t misses_of_vector(const char *items, nds_key_range range, int64_t width) {
    __m512i keys = _mm512_loadu_si512(items);
    switch (width) {
    case 1: RETURN_MISSES(8, keys, _mm512_setzero_si512()) /* no float is so narrow */
    case 2: RETURN_MISSES(16, keys, _mm512_srai_epi16(keys, 15))
    case 4: RETURN_MISSES(32, keys, _mm512_srai_epi32(keys, 31))
    default: RETURN_MISSES(64, keys, _mm512_srai_epi64(keys, 63))
    }
}

NDS_INLINE uint64_t misses_of_word(const char *items, nds_key_range range, int64_t width) {
    uint64_t misses = 0;
#pragma GCC unroll 8
    for (int i = 0; i < width; i++) {
        misses |= misses_of_vector(items + 64 * i, range, width) << i * (64 / width);
    }
    return misses;
}

#endif
