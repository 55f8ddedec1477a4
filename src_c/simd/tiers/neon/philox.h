/* Philox for simd/random.c, for 64-bit Arm. */
#ifndef NDS_SIMD_NEON_PHILOX_H
#define NDS_SIMD_NEON_PHILOX_H

#include <arm_neon.h>

#include "simd/philox.h"

/* Half a round: `high` and `low` get the product, and `high` is mixed with `other` and `key`. */
NDS_INLINE void philox_mix(uint32x4_t *high, uint32x4_t *low, uint32x4_t factor,
                           uint32_t multiplier, uint32x4_t other, uint32_t key) {
    uint32x4_t front = vreinterpretq_u32_u64(vmull_n_u32(vget_low_u32(factor), multiplier));
    uint32x4_t back = vreinterpretq_u32_u64(vmull_high_n_u32(factor, multiplier));
    *high = veorq_u32(vuzp2q_u32(front, back), veorq_u32(other, vdupq_n_u32(key)));
    *low = vuzp1q_u32(front, back);
}

static void philox(uint32_t *words, uint64_t key, uint64_t first, uint32_t third, uint32_t fourth,
                   int64_t blocks) {
    enum { CHAINS = 4 }; /* of four blocks each; independent, to hide the multiply's latency */
    for (int64_t done = 0; done < blocks; done += 4 * CHAINS) {
        uint32x4x4_t chains[CHAINS];
        for (int chain = 0; chain < CHAINS; chain++, first += 4) {
            const uint64_t counters[] = {first, first + 1, first + 2, first + 3};
            uint32x4_t front = vreinterpretq_u32_u64(vld1q_u64(counters));
            uint32x4_t back = vreinterpretq_u32_u64(vld1q_u64(counters + 2));
            chains[chain] = (uint32x4x4_t){{vuzp1q_u32(front, back), vuzp2q_u32(front, back),
                                            vdupq_n_u32(third), vdupq_n_u32(fourth)}};
        }
#pragma GCC unroll 10
        for (int round = 0; round < NDS_PHILOX_ROUNDS; round++) {
            for (int chain = 0; chain < CHAINS; chain++) {
                uint32x4x4_t in = chains[chain];
                uint32x4_t *out = chains[chain].val;
                philox_mix(&out[0], &out[1], in.val[2], NDS_PHILOX_MULTIPLIER_1, in.val[1],
                           nds_philox_round_key(key, round, 0));
                philox_mix(&out[2], &out[3], in.val[0], NDS_PHILOX_MULTIPLIER_0, in.val[3],
                           nds_philox_round_key(key, round, 1));
            }
        }
        for (int chain = 0; chain < CHAINS; chain++, words += 16) {
            vst4q_u32(words, chains[chain]);
        }
    }
}

#endif
