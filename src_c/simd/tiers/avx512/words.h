/* The steps of simd/tiers/words.h, for AVX-512 up to VBMI2. That means Ice Lake or Zen 4 and later,
 * where wide vectors cost little clock speed and pdep is quick. */
#ifndef NDS_SIMD_AVX512_WORDS_H
#define NDS_SIMD_AVX512_WORDS_H

#include <immintrin.h>

NDS_INLINE uint64_t pack_word(const uint8_t *flags) {
    __m512i bytes = _mm512_loadu_si512(flags);
    return _mm512_test_epi8_mask(bytes, bytes);
}

NDS_INLINE void decode_word(int64_t *out, uint64_t word, int64_t base) {
    const int64_t eight = 0x0808080808080808, first = 0x0706050403020100;
    __m512i bytes = _mm512_setr_epi64(first, first + eight, first + 2 * eight, first + 3 * eight,
                                      first + 4 * eight, first + 5 * eight, first + 6 * eight,
                                      first + 7 * eight);
    __m512i positions = _mm512_mask_compress_epi8(bytes, word, bytes);
    __m512i picks = _mm512_setr_epi64(0, 1, 2, 3, 4, 5, 6, 7), bases = _mm512_set1_epi64(base);
    /* The steps fall where a mask that is a quarter, half or all true seldom crosses them. */
    for (int count = nds_popcount(word), done = 0; done < count;) {
        for (int end = done == 48 ? 64 : done + 24; done < end; done += 8) {
            __m512i some = _mm512_maskz_permutexvar_epi8(UINT64_MAX / 255, picks, positions);
            _mm512_storeu_si512(out + done, _mm512_add_epi64(bases, some));
            picks = _mm512_add_epi64(picks, _mm512_set1_epi64(8));
        }
    }
}

/* Compressing into a register and storing all of it is far quicker on Zen than a compressing
 * store. */
NDS_INLINE void compress_word(char *out, const char *items, uint64_t word, int64_t width) {
    int group = width == 1 ? 64 : width == 2 ? 32 : width <= 4 ? 16 : 8;
#pragma GCC unroll 8
    for (int done = 0; done < 64; done += group, items += group * width) {
        uint64_t bits = word >> done & UINT64_MAX >> (64 - group);
        __m512i kept = _mm512_loadu_si512(items);
        if (width == 8) {
            kept = _mm512_mask_compress_epi64(kept, (__mmask8)bits, kept);
        } else if (width == 4) {
            kept = _mm512_mask_compress_epi32(kept, (__mmask16)bits, kept);
        } else if (width == 2) {
            kept = _mm512_mask_compress_epi16(kept, (__mmask32)bits, kept);
        } else {
            /* Repeat each item's bit for all its bytes. */
            uint64_t ones = (UINT64_C(1) << width) - 1;
            uint64_t starts = (UINT64_MAX >> (64 - group * width)) / ones;
            kept = _mm512_mask_compress_epi8(kept, _pdep_u64(bits, starts) * ones, kept);
        }
        _mm512_storeu_si512(out, kept);
        out += nds_popcount(bits) * width;
    }
}

NDS_INLINE void unpack_group(uint8_t *flags, uint64_t bits) {
    _mm256_storeu_si256((__m256i *)flags,
                        _mm256_maskz_mov_epi8((__mmask32)bits, _mm256_set1_epi8(1)));
}

#endif
