/* The search of one window of floats in simd/extremum_rows.h, for AVX-512. */
#ifndef NDS_SIMD_AVX512_LOWEST_H
#define NDS_SIMD_AVX512_LOWEST_H

#include <immintrin.h>

#include "runtime/compiler.h"

#define AS_PS _mm512_castsi512_ps
#define AS_PD _mm512_castsi512_pd

NDS_INLINE __m512i wide_repeat(int64_t value, int64_t width) {
    return width == 4 ? _mm512_set1_epi32((int)value) : _mm512_set1_epi64(value);
}

NDS_INLINE __m512i wide_min_floats(__m512i a, __m512i b, int64_t width) {
    return width == 4 ? _mm512_castps_si512(_mm512_min_ps(AS_PS(a), AS_PS(b)))
                      : _mm512_castpd_si512(_mm512_min_pd(AS_PD(a), AS_PD(b)));
}

#define WIDE_COMPARE(a, b, test, width)                                                            \
    ((width) == 4 ? (uint32_t)_mm512_cmp_ps_mask(AS_PS(a), AS_PS(b), test)                         \
                  : (uint32_t)_mm512_cmp_pd_mask(AS_PD(a), AS_PD(b), test))

/* As lowest_float_of_window(), for a window of `count` floats that fill one, two or four vectors.
 */
NDS_INLINE int64_t lowest_of_wide_window(int64_t *lowest, uint32_t *nans, const char *items,
                                         int64_t n, int count, int64_t flip, int64_t infinity,
                                         int64_t width) {
    const int slots = (int)(64 / width);
    const uint32_t counted = (uint32_t)((UINT64_C(1) << n) - 1);
    const __m512i flips = wide_repeat(flip, width), padding = wide_repeat(infinity, width);
    __m512i own[4], low = padding;
#pragma GCC unroll 4
    for (int i = 0; i < count / slots; i++) {
        __m512i loaded = _mm512_loadu_si512(items + 64 * i);
        uint32_t mask = counted >> i * slots;
        own[i] = width == 4 ? _mm512_mask_xor_epi32(padding, (__mmask16)mask, flips, loaded)
                            : _mm512_mask_xor_epi64(padding, (__mmask8)mask, flips, loaded);
        low = i == 0 ? own[0] : wide_min_floats(low, own[i], width);
        if (i % 2 == 1 || count == slots) {
            *nans |= WIDE_COMPARE(own[i], own[i & ~1], _CMP_UNORD_Q, width);
        }
    }
    /* Each step swaps neighbouring groups of slots, so the lowest ends up in every slot. */
    low = wide_min_floats(low, _mm512_shuffle_i32x4(low, low, 0x4E), width);
    low = wide_min_floats(low, _mm512_shuffle_i32x4(low, low, 0xB1), width);
    low = wide_min_floats(low, _mm512_castps_si512(_mm512_shuffle_ps(AS_PS(low), AS_PS(low), 0x4E)),
                          width);
    low = width == 8 ? low : wide_min_floats(low, _mm512_rol_epi64(low, 32), 4);
    *lowest = _mm_cvtsi128_si64(_mm512_castsi512_si128(low));
    uint32_t matches = 0;
#pragma GCC unroll 4
    for (int i = 0; i < count / slots; i++) {
        matches |= WIDE_COMPARE(own[i], low, _CMP_EQ_OQ, width) << i * slots;
    }
    return nds_lowest_bit(matches | UINT64_C(1) << count);
}

#endif
