/* The narrow division of simd/coords.c, for AVX-512. */
#ifndef NDS_SIMD_AVX512_DIVIDE_H
#define NDS_SIMD_AVX512_DIVIDE_H

#include <immintrin.h>

#include "array/divisor.h"

NDS_INLINE int64_t divide_vectors(int64_t *values, int64_t n, nds_divisor divisor, char *remainders,
                                  int64_t width) {
    __m512i multiplier = _mm512_set1_epi64((int64_t)divisor.multiplier);
    __m512i shift = _mm512_set1_epi64(31 + divisor.log2);
    __m512i by = _mm512_set1_epi64((int64_t)divisor.value);
    int64_t i = 0;
    for (; i + 8 <= n; i += 8) {
        __m512i value = _mm512_loadu_si512(values + i);
        __m512i quotient = _mm512_srlv_epi64(_mm512_mul_epu32(value, multiplier), shift);
        __m512i remainder = _mm512_sub_epi64(value, _mm512_mul_epu32(quotient, by));
        _mm512_storeu_si512(values + i, quotient);
        if (width == 8) {
            _mm512_storeu_si512(remainders + 8 * i, remainder);
        } else {
            _mm256_storeu_si256((__m256i *)(remainders + 4 * i), _mm512_cvtepi64_epi32(remainder));
        }
    }
    return i;
}

#endif
