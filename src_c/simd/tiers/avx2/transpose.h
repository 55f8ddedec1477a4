/* Small transposes for simd/copy.c, for both x86 tiers. */
#ifndef NDS_SIMD_AVX2_TRANSPOSE_H
#define NDS_SIMD_AVX2_TRANSPOSE_H

#include "simd/tiers/avx2/vector.h"

/* Loads 16 bytes from each of two places. */
NDS_INLINE vec load_halves(const char *low, int64_t distance) {
    return _mm256_inserti128_si256(_mm256_castsi128_si256(vec_load_half(low)),
                                   vec_load_half(low + distance), 1);
}

/* Writes 32 bytes of each of 16 / `width` lines. */
NDS_INLINE void transpose_block(char *dst, int64_t line_step, const char *src, int64_t step,
                                int64_t width) {
    int64_t half = 16 / width * step;
    vec a = load_halves(src, half), b = load_halves(src + step, half);
    if (width == 8) {
        vec_store(dst, _mm256_unpacklo_epi64(a, b));
        vec_store(dst + line_step, _mm256_unpackhi_epi64(a, b));
        return;
    }
    vec c = load_halves(src + 2 * step, half), d = load_halves(src + 3 * step, half);
    vec low_ab = _mm256_unpacklo_epi32(a, b), low_cd = _mm256_unpacklo_epi32(c, d);
    vec high_ab = _mm256_unpackhi_epi32(a, b), high_cd = _mm256_unpackhi_epi32(c, d);
    vec_store(dst, _mm256_unpacklo_epi64(low_ab, low_cd));
    vec_store(dst + line_step, _mm256_unpackhi_epi64(low_ab, low_cd));
    vec_store(dst + 2 * line_step, _mm256_unpacklo_epi64(high_ab, high_cd));
    vec_store(dst + 3 * line_step, _mm256_unpackhi_epi64(high_ab, high_cd));
}

/* Writes a[0], b[0], a[1] and b[1] to an address that is a multiple of 16. */
NDS_INLINE void interleave_pairs_past_cache(char *out, const int64_t *a, const int64_t *b) {
    __m128i x = vec_load_half(a), y = vec_load_half(b);
    _mm_stream_si128((void *)out, _mm_unpacklo_epi64(x, y));
    _mm_stream_si128((void *)(out + 16), _mm_unpackhi_epi64(x, y));
}

#endif
