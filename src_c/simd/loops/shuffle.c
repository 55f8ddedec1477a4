#include "simd/loops/shuffle.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

static bool draw_partners(uint32_t *restrict partners, const uint32_t *words, uint32_t bound,
                          int64_t n) {
    /* Only a product whose low half is below its bound can be rejected. */
    uint32_t least = UINT32_MAX, highest_bound = bound + (uint32_t)n - 1;
    int64_t i = 0;
#ifdef __AVX2__
    __m256i even_bounds =
        _mm256_add_epi64(_mm256_set1_epi64x(bound), _mm256_setr_epi64x(0, 2, 4, 6));
    __m256i lows = _mm256_set1_epi32(-1);
    for (; i + 8 <= n; i += 8) {
        __m256i drawn = _mm256_loadu_si256((const __m256i *)(words + i));
        __m256i even = _mm256_mul_epu32(drawn, even_bounds);
        __m256i odd = _mm256_mul_epu32(_mm256_srli_epi64(drawn, 32),
                                       _mm256_add_epi64(even_bounds, _mm256_set1_epi64x(1)));
        lows = _mm256_min_epu32(lows, _mm256_min_epu32(even, odd));
        _mm256_storeu_si256((__m256i *)(partners + i),
                            _mm256_blend_epi32(_mm256_srli_epi64(even, 32), odd, 0xAA));
        even_bounds = _mm256_add_epi64(even_bounds, _mm256_set1_epi64x(8));
    }
    uint32_t halves[8];
    _mm256_storeu_si256((__m256i *)halves, lows);
    for (int half = 0; half < 8; half += 2) {
        least = halves[half] < least ? halves[half] : least;
    }
#endif
    for (uint32_t below = bound + (uint32_t)i; i < n; i++, below++) {
        uint32_t low = words[i] * below;
        partners[i] = (uint32_t)((uint64_t)words[i] * below >> 32);
        least = low < least ? low : least;
    }
    return least >= highest_bound;
}

const struct nds_shuffle_loops NDS_TIERED(nds_shuffle_loops) = {draw_partners};
