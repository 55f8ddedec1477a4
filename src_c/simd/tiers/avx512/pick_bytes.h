/* The byte shuffle of simd/copy.c, for AVX-512. */
#ifndef NDS_SIMD_AVX512_PICK_BYTES_H
#define NDS_SIMD_AVX512_PICK_BYTES_H

#include <immintrin.h>

enum { PICKED_BYTES = 64 };

static int64_t pick_bytes(char *out, const char *source, const nds_byte_picks *picks,
                          int64_t times) {
    __m512i from = _mm512_loadu_si512(picks->from);
    int64_t count = picks->count, step = picks->step;
    int64_t i = 0, whole = whole_picks(picks, times, PICKED_BYTES);
    /* Masked and wide stores are slow, so they are used only where they must be. */
    for (; count <= 16 && i < whole; i++) {
        __m512i bytes = _mm512_permutexvar_epi8(from, _mm512_loadu_si512(source + i * step));
        _mm_storeu_si128((__m128i *)(out + i * count), _mm512_castsi512_si128(bytes));
    }
    for (; count <= 32 && i < whole; i++) {
        __m512i bytes = _mm512_permutexvar_epi8(from, _mm512_loadu_si512(source + i * step));
        _mm256_storeu_si256((__m256i *)(out + i * count), _mm512_castsi512_si256(bytes));
    }
    for (; i < whole; i++) {
        __m512i bytes = _mm512_loadu_si512(source + i * step);
        _mm512_storeu_si512(out + i * count, _mm512_permutexvar_epi8(from, bytes));
    }
    __mmask64 read = UINT64_MAX >> (64 - picks->reach), written = UINT64_MAX >> (64 - count);
    for (; i < times; i++) {
        __m512i bytes = _mm512_maskz_loadu_epi8(read, source + i * step);
        _mm512_mask_storeu_epi8(out + i * count, written, _mm512_permutexvar_epi8(from, bytes));
    }
    return times;
}

#endif
