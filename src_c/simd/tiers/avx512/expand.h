/* The vector step of simd/expand.c, for AVX-512. */
#ifndef NDS_SIMD_AVX512_EXPAND_H
#define NDS_SIMD_AVX512_EXPAND_H

#include <immintrin.h>

#include "array/items.h"

NDS_INLINE __m512i repeated_item(const char *item, int64_t width) {
    return width == 1   ? _mm512_set1_epi8((char)nds_load8(item))
           : width == 2 ? _mm512_set1_epi16((short)nds_load16(item))
           : width == 4 ? _mm512_set1_epi32((int)nds_load32(item))
                        : _mm512_set1_epi64((int64_t)nds_load64(item));
}

/* Loads one value for each set bit, and no more, and moves each to its bit's slot. */
NDS_INLINE __m512i expanded_items(const char *values, uint64_t bits, int64_t width) {
    uint64_t bytes = _bzhi_u64(UINT64_MAX, (unsigned)(nds_popcount(bits) * width));
    __m512i packed = _mm512_maskz_loadu_epi8(bytes, values);
    return width == 1   ? _mm512_mask_expand_epi8(packed, bits, packed)
           : width == 2 ? _mm512_mask_expand_epi16(packed, (__mmask32)bits, packed)
           : width == 4 ? _mm512_mask_expand_epi32(packed, (__mmask16)bits, packed)
                        : _mm512_mask_expand_epi64(packed, (__mmask8)bits, packed);
}

/* For the 64 items of one word, whose width is 1, 2, 4 or 8. */
NDS_INLINE void expand_word(char *items, uint64_t word, const char *values, bool repeat,
                            int64_t width) {
    const int slots = (int)(64 / width);
    __m512i item = repeated_item(values, width);
#pragma GCC unroll 8
    for (int done = 0; done < 64; done += slots, items += 64) {
        uint64_t bits = word >> done & UINT64_MAX >> (64 - slots);
        __m512i stored = repeat ? item : expanded_items(values, bits, width);
        values += repeat ? 0 : nds_popcount(bits) * width;
        switch (width) {
        case 1: _mm512_mask_storeu_epi8(items, bits, stored); break;
        case 2: _mm512_mask_storeu_epi16(items, (__mmask32)bits, stored); break;
        case 4: _mm512_mask_storeu_epi32(items, (__mmask16)bits, stored); break;
        default: _mm512_mask_storeu_epi64(items, (__mmask8)bits, stored); break;
        }
    }
}

#endif
