/* Philox for simd/random.c, for AVX2. */
#ifndef NDS_SIMD_AVX2_PHILOX_H
#define NDS_SIMD_AVX2_PHILOX_H

#include "simd/philox.h"
#include "simd/tiers/avx2/vector.h"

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
        vec_store(words, _mm256_unpacklo_epi64(fronts[half], backs[half]));
        vec_store(words + 8, _mm256_unpackhi_epi64(fronts[half], backs[half]));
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

#endif
