/* A vector of doubles, for simd/lines.c. */
#ifndef NDS_SIMD_AVX2_REALS_H
#define NDS_SIMD_AVX2_REALS_H

#include <immintrin.h>

typedef __m256d reals;
enum { MOST_REALS = 12 }; /* the vectors that a loop can keep in registers */

#define reals_repeat _mm256_set1_pd
#define reals_add _mm256_add_pd
#define reals_multiply _mm256_mul_pd
#define reals_store(to, a) _mm256_storeu_pd((void *)(to), a)

NDS_INLINE reals reals_load(const char *items, nds_addend type) {
    if (nds_addend_width(type) == 2) {
        __m128i bits = _mm_cvtsi64_si128((int64_t)nds_load64(items));
        return _mm256_cvtps_pd(type == NDS_ADD_HALVES ? _mm_cvtph_ps(bits)
                                                      : _mm_castsi128_ps(_mm_unpacklo_epi16(
                                                            _mm_setzero_si128(), bits)));
    }
    return type == NDS_ADD_FLOATS ? _mm256_cvtps_pd(_mm_loadu_ps((const void *)items))
                                  : _mm256_loadu_pd((const void *)items);
}

#endif
