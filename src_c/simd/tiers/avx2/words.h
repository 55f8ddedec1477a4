/* The steps of simd/tiers/words.h, for AVX2. They avoid pdep and pext, which are microcoded on Zen
 * 1 and 2. */
#ifndef NDS_SIMD_AVX2_WORDS_H
#define NDS_SIMD_AVX2_WORDS_H

#include "simd/tiers/avx2/vector.h"
#include "simd/tiers/tables.h"

NDS_INLINE uint64_t pack_word(const uint8_t *flags) {
    __m256i zero = _mm256_setzero_si256();
    uint64_t low = (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(vec_load(flags), zero));
    uint64_t high = (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(vec_load(flags + 32), zero));
    return ~(low | high << 32);
}

NDS_INLINE void decode_word(int64_t *out, uint64_t word, int64_t base) {
    __m256i bases = _mm256_set1_epi64x(base);
    for (int byte = 0; byte < 8; byte++, word >>= 8) {
        const uint8_t *positions = nds_bit_positions[word & 255];
        vec_store(out, _mm256_add_epi64(bases, vec_load_bytes(positions, 8)));
        vec_store(out + 4, _mm256_add_epi64(bases, vec_load_bytes(positions + 4, 8)));
        out += nds_popcount(word & 255);
        bases = _mm256_add_epi64(bases, _mm256_set1_epi64x(8));
    }
}

/* Items of 4 and 8 bytes move 32 bytes at a time, as 32-bit slots; the others 16, as bytes. */
NDS_INLINE void compress_word(char *out, const char *items, uint64_t word, int64_t width) {
    int group = width == 4 ? 8 : width == 8 ? 4 : nds_items_per_shuffle(width);
#pragma GCC unroll 16
    for (int done = 0; done < 64; done += group, word >>= group, items += group * width) {
        uint64_t bits = word & ((1u << group) - 1);
        if (width == 4 || width == 8) {
            __m256i slots = vec_load_bytes(nds_compress_shuffles[width / 8][bits], 4);
            vec_store(out, _mm256_permutevar8x32_epi32(vec_load(items), slots));
        } else {
            __m128i bytes = vec_load_half(nds_compress_shuffles[width - 1][bits]);
            _mm_storeu_si128((__m128i *)out, _mm_shuffle_epi8(vec_load_half(items), bytes));
        }
        out += nds_popcount(bits) * width;
    }
}

NDS_INLINE void unpack_group(uint8_t *flags, uint64_t bits) {
    const int64_t ones = 0x0101010101010101;
    vec bytes = _mm256_shuffle_epi8(vec_repeat((int64_t)bits, 4),
                                    _mm256_setr_epi64x(0, ones, 2 * ones, 3 * ones));
    bytes = vec_and(bytes, vec_repeat((int64_t)UINT64_C(0x8040201008040201), 8));
    vec_store(flags, _mm256_min_epu8(bytes, vec_repeat(1, 1)));
}

#endif
