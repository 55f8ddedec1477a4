/* The byte shuffle of simd/copy.c, for AVX2. */
#ifndef NDS_SIMD_AVX2_PICK_BYTES_H
#define NDS_SIMD_AVX2_PICK_BYTES_H

#include "simd/tiers/avx2/vector.h"

enum { PICKED_BYTES = 16 }; /* a byte shuffle cannot cross the halves of a vector */

static int64_t pick_bytes(char *out, const char *source, const nds_byte_picks *picks,
                          int64_t times) {
    __m128i from = vec_load_half(picks->from);
    int64_t whole = whole_picks(picks, times, PICKED_BYTES), count = picks->count,
            step = picks->step;
#pragma GCC unroll 4
    for (int64_t i = 0; i < whole; i++) {
        _mm_storeu_si128((__m128i *)(out + i * count),
                         _mm_shuffle_epi8(vec_load_half(source + i * step), from));
    }
    return whole;
}

#endif
