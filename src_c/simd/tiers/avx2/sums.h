/* The eight running sums of simd/sums.c, for both x86 tiers. */
#ifndef NDS_SIMD_AVX2_SUMS_H
#define NDS_SIMD_AVX2_SUMS_H

#include <immintrin.h>

typedef struct {
    __m256d low, high;
} slots;

NDS_INLINE __m256d add_vectors(__m256d a, __m256d b, nds_addend type) {
    return type == NDS_ADD_INTEGERS ? _mm256_castsi256_pd(_mm256_add_epi64(_mm256_castpd_si256(a),
                                                                           _mm256_castpd_si256(b)))
                                    : _mm256_add_pd(a, b);
}

NDS_INLINE __m256d load_four(const char *items, const char *mask, nds_addend type) {
    if (type == NDS_ADD_FLOATS) {
        __m128i bits = _mm_loadu_si128((const void *)items);
        bits = mask ? _mm_and_si128(bits, _mm_loadu_si128((const void *)mask)) : bits;
        return _mm256_cvtps_pd(_mm_castsi128_ps(bits));
    }
    __m256i bits = _mm256_loadu_si256((const void *)items);
    return _mm256_castsi256_pd(mask ? _mm256_and_si256(bits, _mm256_loadu_si256((const void *)mask))
                                    : bits);
}

NDS_INLINE void add_slots(slots *sums, const char *items, const char *mask, nds_addend type) {
    int64_t half = SLOTS / 2 * nds_addend_width(type);
    sums->low = add_vectors(sums->low, load_four(items, mask, type), type);
    sums->high =
        add_vectors(sums->high, load_four(items + half, mask ? mask + half : NULL, type), type);
}

NDS_INLINE nds_total total_of(const slots *sums, nds_addend type) {
    __m256d four = add_vectors(sums->low, sums->high, type);
    __m256d two = add_vectors(four, _mm256_castpd128_pd256(_mm256_extractf128_pd(four, 1)), type);
    return (nds_total){_mm256_cvtsd_f64(add_vectors(two, _mm256_unpackhi_pd(two, two), type))};
}

#endif
