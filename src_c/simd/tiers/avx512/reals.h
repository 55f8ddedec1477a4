/* A vector of doubles, for simd/lines.c. */
#ifndef NDS_SIMD_AVX512_REALS_H
#define NDS_SIMD_AVX512_REALS_H

#include <immintrin.h>

typedef __m512d reals;
enum { MOST_REALS = 16 }; /* the vectors that a loop can keep in registers */

#define reals_repeat _mm512_set1_pd
#define reals_add _mm512_add_pd
#define reals_multiply _mm512_mul_pd
#define reals_store(to, a) _mm512_storeu_pd((void *)(to), a)

NDS_INLINE reals reals_load(const char *items, nds_addend type) {
    if (nds_addend_width(type) == 2) {
        __m128i bits = _mm_loadu_si128((const void *)items);
        return _mm512_cvtps_pd(type == NDS_ADD_HALVES ? _mm256_cvtph_ps(bits)
                                                      : _mm256_castsi256_ps(_mm256_slli_epi32(
                                                            _mm256_cvtepu16_epi32(bits), 16)));
    }
    return type == NDS_ADD_FLOATS ? _mm512_cvtps_pd(_mm256_loadu_ps((const void *)items))
                                  : _mm512_loadu_pd((const void *)items);
}

#endif
