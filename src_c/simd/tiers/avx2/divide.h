/* The narrow division of simd/coords.c, for AVX2. */
#ifndef NDS_SIMD_AVX2_DIVIDE_H
#define NDS_SIMD_AVX2_DIVIDE_H

#include "array/divisor.h"
#include "simd/tiers/avx2/vector.h"

NDS_INLINE int64_t divide_vectors(int64_t *values, int64_t n, nds_divisor divisor, char *remainders,
                                  int64_t width) {
    __m256i multiplier = _mm256_set1_epi64x((int64_t)divisor.multiplier);
    __m256i shift = _mm256_set1_epi64x(31 + divisor.log2);
    __m256i by = _mm256_set1_epi64x((int64_t)divisor.value);
    __m256i even_slots = _mm256_setr_epi32(0, 2, 4, 6, 0, 2, 4, 6);
    int64_t i = 0;
#pragma GCC unroll 2
    for (; i + 4 <= n; i += 4) {
        __m256i value = vec_load(values + i);
        __m256i quotient = _mm256_srlv_epi64(_mm256_mul_epu32(value, multiplier), shift);
        __m256i remainder = _mm256_sub_epi64(value, _mm256_mul_epu32(quotient, by));
        vec_store(values + i, quotient);
        if (width == 8) {
            vec_store(remainders + 8 * i, remainder);
        } else {
            remainder = _mm256_permutevar8x32_epi32(remainder, even_slots);
            _mm_storeu_si128((__m128i *)(remainders + 4 * i), _mm256_castsi256_si128(remainder));
        }
    }
    return i;
}

#endif
