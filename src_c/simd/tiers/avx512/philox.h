/* Philox for simd/random.c, for AVX-512. */
#ifndef NDS_SIMD_AVX512_PHILOX_H
#define NDS_SIMD_AVX512_PHILOX_H

#include <immintrin.h>

#include "simd/philox.h"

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

#endif
