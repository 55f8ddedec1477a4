/* The tier for x86-64 with AVX2, BMI1, BMI2 and POPCNT. It avoids pdep and pext, which are
 * microcoded on Zen 1 and 2. */
#include <immintrin.h>

#define PICKED_BYTES 16 /* a byte shuffle cannot cross halves */

#include "simd/philox.h"
#include "simd/shared/tier.h"
#include "simd/tables.h"

NDS_INLINE __m256i load(const void *from) {
    return _mm256_loadu_si256((const __m256i *)from);
}

NDS_INLINE void store(void *to, __m256i vector) {
    _mm256_storeu_si256((__m256i *)to, vector);
}

NDS_INLINE __m128i load_half(const void *from) {
    return _mm_loadu_si128((const __m128i *)from);
}

NDS_INLINE __m128i load_quarter(const void *from) {
    return _mm_loadl_epi64((const __m128i *)from);
}

static int64_t pick_bytes(char *out, const char *source, const nds_byte_picks *picks,
                          int64_t times) {
    __m128i from = load_half(picks->from);
    int64_t whole = whole_picks(picks, times), count = picks->count, step = picks->step;
#pragma GCC unroll 4
    for (int64_t i = 0; i < whole; i++) {
        _mm_storeu_si128((__m128i *)(out + i * count),
                         _mm_shuffle_epi8(load_half(source + i * step), from));
    }
    return whole;
}

NDS_INLINE uint64_t pack_word(const uint8_t *flags) {
    __m256i zero = _mm256_setzero_si256();
    uint64_t low = (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(load(flags), zero));
    uint64_t high = (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(load(flags + 32), zero));
    return ~(low | high << 32);
}

NDS_INLINE __m256i four_positions(const uint8_t *positions) {
    return _mm256_cvtepu8_epi64(_mm_cvtsi32_si128((int)nds_load32((const char *)positions)));
}

NDS_INLINE void decode_word(int64_t *out, uint64_t word, int64_t base) {
    __m256i bases = _mm256_set1_epi64x(base);
    for (int byte = 0; byte < 8; byte++, word >>= 8) {
        const uint8_t *positions = nds_bit_positions[word & 255];
        store(out, _mm256_add_epi64(bases, four_positions(positions)));
        store(out + 4, _mm256_add_epi64(bases, four_positions(positions + 4)));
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
            __m256i slots =
                _mm256_cvtepu8_epi32(load_quarter(nds_compress_shuffles[width / 8][bits]));
            store(out, _mm256_permutevar8x32_epi32(load(items), slots));
        } else {
            __m128i bytes = load_half(nds_compress_shuffles[width - 1][bits]);
            _mm_storeu_si128((__m128i *)out, _mm_shuffle_epi8(load_half(items), bytes));
        }
        out += nds_popcount(bits) * width;
    }
}

NDS_INLINE void divide_narrow_to(int64_t *values, int64_t n, nds_divisor divisor, char *remainders,
                                 int64_t width) {
    __m256i multiplier = _mm256_set1_epi64x((int64_t)divisor.multiplier);
    __m256i shift = _mm256_set1_epi64x(31 + divisor.log2);
    __m256i by = _mm256_set1_epi64x((int64_t)divisor.value);
    __m256i even_slots = _mm256_setr_epi32(0, 2, 4, 6, 0, 2, 4, 6);
    int64_t i = 0;
#pragma GCC unroll 2
    for (; i + 4 <= n; i += 4) {
        __m256i value = load(values + i);
        __m256i quotient = _mm256_srlv_epi64(_mm256_mul_epu32(value, multiplier), shift);
        __m256i remainder = _mm256_sub_epi64(value, _mm256_mul_epu32(quotient, by));
        store(values + i, quotient);
        if (width == 8) {
            store(remainders + 8 * i, remainder);
        } else {
            remainder = _mm256_permutevar8x32_epi32(remainder, even_slots);
            _mm_storeu_si128((__m128i *)(remainders + 4 * i), _mm256_castsi256_si128(remainder));
        }
    }
    divide_narrow_from(i, values, n, divisor, remainders, width);
}

/* Eight blocks, one to a slot. Pairing up halves swaps the middle two slots of every four, so c2
 * and c3 hold their blocks in that swapped order, and each round finds its operands lined up. */
typedef struct {
    __m256i c0, c1, c2, c3;
} philox_blocks;

NDS_INLINE __m256i low_halves(__m256i a, __m256i b) {
    return _mm256_castps_si256(
        _mm256_shuffle_ps(_mm256_castsi256_ps(a), _mm256_castsi256_ps(b), _MM_SHUFFLE(2, 0, 2, 0)));
}

NDS_INLINE __m256i high_halves(__m256i a, __m256i b) {
    return _mm256_castps_si256(
        _mm256_shuffle_ps(_mm256_castsi256_ps(a), _mm256_castsi256_ps(b), _MM_SHUFFLE(3, 1, 3, 1)));
}

/* Half a round: `high` and `low` get the product, and `high` is mixed with `other` and `key`. */
NDS_INLINE void philox_mix(__m256i *high, __m256i *low, __m256i factor, uint32_t multiplier,
                           __m256i other, __m256i key) {
    __m256i by = _mm256_set1_epi64x(multiplier);
    __m256i even = _mm256_mul_epu32(factor, by);
    __m256i odd = _mm256_mul_epu32(_mm256_shuffle_epi32(factor, _MM_SHUFFLE(3, 3, 1, 1)), by);
    *high = _mm256_xor_si256(high_halves(even, odd), _mm256_xor_si256(other, key));
    *low = low_halves(even, odd);
}

NDS_INLINE philox_blocks philox_round(philox_blocks in, const __m256i *keys) {
    philox_blocks out;
    philox_mix(&out.c0, &out.c1, in.c2, NDS_PHILOX_MULTIPLIER_1, in.c1, keys[0]);
    philox_mix(&out.c2, &out.c3, in.c0, NDS_PHILOX_MULTIPLIER_0, in.c3, keys[1]);
    return out;
}

NDS_INLINE void store_blocks(uint32_t *words, philox_blocks blocks) {
    __m256i c2 = _mm256_shuffle_epi32(blocks.c2, _MM_SHUFFLE(3, 1, 2, 0));
    __m256i c3 = _mm256_shuffle_epi32(blocks.c3, _MM_SHUFFLE(3, 1, 2, 0));
    __m256i fronts[] = {_mm256_unpacklo_epi32(blocks.c0, blocks.c1),
                        _mm256_unpackhi_epi32(blocks.c0, blocks.c1)};
    __m256i backs[] = {_mm256_unpacklo_epi32(c2, c3), _mm256_unpackhi_epi32(c2, c3)};
    for (int half = 0; half < 2; half++, words += 16) {
        store(words, _mm256_unpacklo_epi64(fronts[half], backs[half]));
        store(words + 8, _mm256_unpackhi_epi64(fronts[half], backs[half]));
    }
}

static void philox(uint32_t *words, uint64_t key, uint64_t first, uint32_t third, uint32_t fourth,
                   int64_t blocks) {
    enum { CHAINS = NDS_PHILOX_GROUP / 8 }; /* independent, to hide the multiply's latency */
    __m256i keys[NDS_PHILOX_ROUNDS][2];
    for (int round = 0; round < NDS_PHILOX_ROUNDS; round++) {
        keys[round][0] = _mm256_set1_epi32((int)nds_philox_round_key(key, round, 0));
        keys[round][1] = _mm256_set1_epi32((int)nds_philox_round_key(key, round, 1));
    }
    /* In this slot order, store_blocks() leaves the blocks in sequence. */
    __m256i counters =
        _mm256_add_epi64(_mm256_set1_epi64x((int64_t)first), _mm256_setr_epi64x(0, 2, 1, 3));
    for (int64_t done = 0; done < blocks; done += NDS_PHILOX_GROUP) {
        philox_blocks chains[CHAINS];
        for (int chain = 0; chain < CHAINS; chain++) {
            __m256i next = _mm256_add_epi64(counters, _mm256_set1_epi64x(4));
            chains[chain] =
                (philox_blocks){low_halves(counters, next), high_halves(counters, next),
                                _mm256_set1_epi32((int)third), _mm256_set1_epi32((int)fourth)};
            counters = _mm256_add_epi64(next, _mm256_set1_epi64x(4));
        }
#pragma GCC unroll 10
        for (int round = 0; round < NDS_PHILOX_ROUNDS; round++) {
            for (int chain = 0; chain < CHAINS; chain++) {
                chains[chain] = philox_round(chains[chain], keys[round]);
            }
        }
        for (int chain = 0; chain < CHAINS; chain++, words += 32) {
            store_blocks(words, chains[chain]);
        }
    }
}

const nds_simd_table nds_simd_avx2 = NDS_TIER("avx2");
