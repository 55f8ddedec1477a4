/* The tier for x86-64 with AVX-512 up to VBMI2. That means Ice Lake or Zen 4 and later, where wide
 * vectors cost little clock speed and pdep is quick. */
#include <immintrin.h>

#define PICKED_BYTES 64

#include "simd/philox.h"
#include "simd/shared/tier.h"

static int64_t pick_bytes(char *out, const char *source, const nds_byte_picks *picks,
                          int64_t times) {
    __m512i from = _mm512_loadu_si512(picks->from);
    int64_t count = picks->count, step = picks->step;
    int64_t i = 0, whole = whole_picks(picks, times);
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

/* Compressing into a register and storing all of it is far quicker on Zen than a compressing store.
 */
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

NDS_INLINE void divide_narrow_to(int64_t *values, int64_t n, nds_divisor divisor, char *remainders,
                                 int64_t width) {
    __m512i multiplier = _mm512_set1_epi64((int64_t)divisor.multiplier);
    __m512i shift = _mm512_set1_epi64(31 + divisor.log2);
    __m512i by = _mm512_set1_epi64((int64_t)divisor.value);
    int64_t i = 0;
    for (; i + 8 <= n; i += 8) {
        __m512i value = _mm512_loadu_si512(values + i);
        __m512i quotient = _mm512_srlv_epi64(_mm512_mul_epu32(value, multiplier), shift);
        __m512i remainder = _mm512_sub_epi64(value, _mm512_mul_epu32(quotient, by));
        _mm512_storeu_si512(values + i, quotient);
        if (width == 8) {
            _mm512_storeu_si512(remainders + 8 * i, remainder);
        } else {
            _mm256_storeu_si256((__m256i *)(remainders + 4 * i), _mm512_cvtepi64_epi32(remainder));
        }
    }
    divide_narrow_from(i, values, n, divisor, remainders, width);
}

/* Eight blocks. Each word is the low half of a slot, and the high half is never read. */
typedef struct {
    __m512i c0, c1, c2, c3;
} philox_blocks;

NDS_INLINE __m512i mix_high(__m512i product, __m512i other, uint32_t key) {
    enum { XOR_OF_THREE = 0x96 };
    return _mm512_ternarylogic_epi32(_mm512_shuffle_epi32(product, _MM_PERM_CDAB), other,
                                     _mm512_set1_epi32((int)key), XOR_OF_THREE);
}

NDS_INLINE __m512i pair_up(__m512i low, __m512i high) {
    return _mm512_mask_shuffle_epi32(low, 0xAAAA, high, _MM_PERM_CDAB);
}

static void philox(uint32_t *words, uint64_t key, uint64_t first, uint32_t third, uint32_t fourth,
                   int64_t blocks) {
    enum { CHAINS = NDS_PHILOX_GROUP / 8 }; /* independent, to hide the multiply's latency */
    /* In this slot order, unpacking leaves the blocks in sequence. */
    __m512i counters = _mm512_add_epi64(_mm512_set1_epi64((int64_t)first),
                                        _mm512_setr_epi64(0, 4, 1, 5, 2, 6, 3, 7));
    for (int64_t done = 0; done < blocks; done += NDS_PHILOX_GROUP) {
        philox_blocks chains[CHAINS];
        for (int chain = 0; chain < CHAINS; chain++) {
            chains[chain] = (philox_blocks){counters, _mm512_srli_epi64(counters, 32),
                                            _mm512_set1_epi64(third), _mm512_set1_epi64(fourth)};
            counters = _mm512_add_epi64(counters, _mm512_set1_epi64(8));
        }
#pragma GCC unroll 10
        for (int round = 0; round < NDS_PHILOX_ROUNDS; round++) {
            for (int chain = 0; chain < CHAINS; chain++) {
                philox_blocks in = chains[chain];
                __m512i p0 = _mm512_mul_epu32(in.c0, _mm512_set1_epi64(NDS_PHILOX_MULTIPLIER_0));
                __m512i p1 = _mm512_mul_epu32(in.c2, _mm512_set1_epi64(NDS_PHILOX_MULTIPLIER_1));
                chains[chain] =
                    (philox_blocks){mix_high(p1, in.c1, nds_philox_round_key(key, round, 0)), p1,
                                    mix_high(p0, in.c3, nds_philox_round_key(key, round, 1)), p0};
            }
        }
        for (int chain = 0; chain < CHAINS; chain++, words += 32) {
            __m512i fronts = pair_up(chains[chain].c0, chains[chain].c1);
            __m512i backs = pair_up(chains[chain].c2, chains[chain].c3);
            _mm512_storeu_si512(words, _mm512_unpacklo_epi64(fronts, backs));
            _mm512_storeu_si512(words + 16, _mm512_unpackhi_epi64(fronts, backs));
        }
    }
}

const nds_simd_table nds_simd_avx512 = NDS_TIER("avx512");
