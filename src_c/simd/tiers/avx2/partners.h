/* The draws of a shuffle for simd/random.c, for both x86 tiers. */
#ifndef NDS_SIMD_AVX2_PARTNERS_H
#define NDS_SIMD_AVX2_PARTNERS_H

#include "simd/tiers/avx2/vector.h"

/* Does what partners() does for whole vectors of words, and returns how many words that is. Lowers
 * `least` to the lowest of their products' low halves. */
NDS_INLINE int64_t partners_of_vectors(uint32_t *restrict out, const uint32_t *words,
                                       uint32_t bound, int64_t n, uint32_t *least) {
    int64_t i = 0;
    __m256i even_bounds =
        _mm256_add_epi64(_mm256_set1_epi64x(bound), _mm256_setr_epi64x(0, 2, 4, 6));
    __m256i lows = _mm256_set1_epi32(-1);
    for (; i + 8 <= n; i += 8) {
        __m256i drawn = _mm256_loadu_si256((const __m256i *)(words + i));
        __m256i even = _mm256_mul_epu32(drawn, even_bounds);
        __m256i odd = _mm256_mul_epu32(_mm256_srli_epi64(drawn, 32),
                                       _mm256_add_epi64(even_bounds, _mm256_set1_epi64x(1)));
        lows = _mm256_min_epu32(lows, _mm256_min_epu32(even, odd));
        _mm256_storeu_si256((__m256i *)(out + i),
                            _mm256_blend_epi32(_mm256_srli_epi64(even, 32), odd, 0xAA));
        even_bounds = _mm256_add_epi64(even_bounds, _mm256_set1_epi64x(8));
    }
    uint32_t halves[8];
    _mm256_storeu_si256((__m256i *)halves, lows);
    for (int half = 0; half < 8; half += 2) {
        *least = halves[half] < *least ? halves[half] : *least;
    }
    return i;
}

#endif
