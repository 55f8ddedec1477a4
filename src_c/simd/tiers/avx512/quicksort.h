/* The helpers of simd/quicksort.c, which avx2/quicksort.h describes. */
#ifndef NDS_SIMD_AVX512_QUICKSORT_H
#define NDS_SIMD_AVX512_QUICKSORT_H

#include <immintrin.h>

#include "runtime/compiler.h"

typedef __m512i keys_vec;
enum { KEYS_BYTES = 64 };

NDS_INLINE keys_vec keys_load(const void *from) {
    return _mm512_loadu_si512(from);
}

NDS_INLINE void keys_store(void *to, keys_vec a) {
    _mm512_storeu_si512(to, a);
}

NDS_INLINE keys_vec keys_repeat(int64_t value, int64_t width) {
    return width == 4 ? _mm512_set1_epi32((int)value) : _mm512_set1_epi64(value);
}

NDS_INLINE keys_vec keys_min(keys_vec a, keys_vec b, int64_t width) {
    return width == 4 ? _mm512_min_epi32(a, b) : _mm512_min_epi64(a, b);
}

NDS_INLINE keys_vec keys_max(keys_vec a, keys_vec b, int64_t width) {
    return width == 4 ? _mm512_max_epi32(a, b) : _mm512_max_epi64(a, b);
}

NDS_INLINE uint32_t keys_below(keys_vec a, keys_vec b, int64_t width) {
    return width == 4 ? (uint32_t)_mm512_cmpgt_epi32_mask(b, a)
                      : (uint32_t)_mm512_cmpgt_epi64_mask(b, a);
}

NDS_INLINE uint32_t keys_equal(keys_vec a, keys_vec b, int64_t width) {
    return width == 4 ? (uint32_t)_mm512_cmpeq_epi32_mask(a, b)
                      : (uint32_t)_mm512_cmpeq_epi64_mask(a, b);
}

NDS_INLINE keys_vec keys_compress(keys_vec a, uint32_t bits, int64_t width) {
    return width == 4 ? _mm512_mask_compress_epi32(a, (__mmask16)bits, a)
                      : _mm512_mask_compress_epi64(a, (__mmask8)bits, a);
}

NDS_INLINE keys_vec keys_word_numbers(void) {
    return _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
}

NDS_INLINE keys_vec keys_flip(keys_vec a, int flip, int64_t width) {
    keys_vec words =
        _mm512_xor_si512(keys_word_numbers(), _mm512_set1_epi32(flip * (int)width / 4));
    return _mm512_permutexvar_epi32(words, a);
}

NDS_INLINE keys_vec keys_blend(keys_vec a, keys_vec b, int bit, int64_t width) {
    int bits = bit == 1 ? 0xAAAA : bit == 2 ? 0xCCCC : bit == 4 ? 0xF0F0 : 0xFF00;
    return width == 4 ? _mm512_mask_blend_epi32((__mmask16)bits, a, b)
                      : _mm512_mask_blend_epi64((__mmask8)(bits & 0xFF), a, b);
}

NDS_INLINE keys_vec keys_first_or(keys_vec a, int64_t n, keys_vec b, int64_t width) {
    keys_vec words = _mm512_set1_epi32((int)(n * width / 4));
    return _mm512_mask_blend_epi32(_mm512_cmpgt_epi32_mask(words, keys_word_numbers()), b, a);
}

#endif
