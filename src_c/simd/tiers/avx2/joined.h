/* Joined slots as vectors: each takes its own step, and a cell is loaded and stored once. */
#ifndef NDS_SIMD_AVX2_JOINED_H
#define NDS_SIMD_AVX2_JOINED_H

#include <immintrin.h>

/* Four slots of a cell: which add doubles, and which add integers. The rest keep the lowest. */
#if TIER_AVX512
typedef __mmask8 slot_flags;

NDS_INLINE slot_flags flags_of(unsigned bits) {
    return (__mmask8)(bits & 15);
}

NDS_INLINE __m256i step_slots(__m256i held, __m256i words, slot_flags reals, slot_flags integers) {
    __m256i exact = _mm256_mask_add_epi64(_mm256_min_epi64(held, words), integers, held, words);
    return _mm256_castpd_si256(_mm256_mask_add_pd(
        _mm256_castsi256_pd(exact), reals, _mm256_castsi256_pd(held), _mm256_castsi256_pd(words)));
}
#else
typedef __m256i slot_flags;

NDS_INLINE slot_flags flags_of(unsigned bits) {
    __m256i each = _mm256_setr_epi64x(1, 2, 4, 8);
    return _mm256_cmpeq_epi64(_mm256_and_si256(_mm256_set1_epi64x(bits), each), each);
}

/* Other words could be subnormal as doubles, which some CPUs add slowly. */
NDS_INLINE __m256i step_slots(__m256i held, __m256i words, slot_flags reals, slot_flags integers) {
    __m256i lowest = _mm256_blendv_epi8(held, words, _mm256_cmpgt_epi64(held, words));
    __m256i exact = _mm256_blendv_epi8(lowest, _mm256_add_epi64(held, words), integers);
    __m256d sums = _mm256_add_pd(_mm256_castsi256_pd(_mm256_and_si256(held, reals)),
                                 _mm256_castsi256_pd(_mm256_and_si256(words, reals)));
    return _mm256_blendv_epi8(exact, _mm256_castpd_si256(sums), reals);
}
#endif

NDS_INLINE __m128i load_pair(const char *words) {
    return _mm_loadu_si128((const __m128i *)words);
}

/* Steps `count` slots, which is 2 or 4, of the cells of values i and i + 1. */
NDS_INLINE void step_two_cells(char *const *cells, int offset, const char *const *words, int64_t i,
                               int count, unsigned reals, unsigned integers) {
    __m256i even = _mm256_zextsi128_si256(load_pair(words[0] + 8 * i));
    __m256i odd = _mm256_zextsi128_si256(load_pair(words[1] + 8 * i));
    if (count == 4) {
        even = _mm256_inserti128_si256(even, load_pair(words[2] + 8 * i), 1);
        odd = _mm256_inserti128_si256(odd, load_pair(words[3] + 8 * i), 1);
    }
#pragma GCC unroll 2
    for (int k = 0; k < 2; k++) {
        char *slots = cells[k] + offset;
        __m256i more = k ? _mm256_unpackhi_epi64(even, odd) : _mm256_unpacklo_epi64(even, odd);
        __m256i held = count == 4 ? _mm256_loadu_si256((const __m256i *)slots)
                                  : _mm256_zextsi128_si256(load_pair(slots));
        held = step_slots(held, more, flags_of(reals), flags_of(integers));
        if (count == 4) {
            _mm256_storeu_si256((__m256i *)slots, held);
        } else {
            _mm_storeu_si128((__m128i *)slots, _mm256_castsi256_si128(held));
        }
    }
}

#endif
