/* Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), one block at a time. */
#ifndef NDS_PHILOX_H
#define NDS_PHILOX_H

#include "runtime/compiler.h"

#define NDS_PHILOX_ROUNDS 10
#define NDS_PHILOX_MULTIPLIER_0 0xD2511F53u
#define NDS_PHILOX_MULTIPLIER_1 0xCD9E8D57u

/* Key word `half` (0 or 1) of a round. */
NDS_INLINE uint32_t nds_philox_round_key(uint64_t key, int round, int half) {
    return (uint32_t)(key >> (32 * half)) + (uint32_t)round * (half ? 0xBB67AE85u : 0x9E3779B9u);
}

NDS_INLINE void nds_philox_block(uint32_t *words, uint64_t key, uint64_t first_two, uint32_t third,
                                 uint32_t fourth) {
    uint32_t c0 = (uint32_t)first_two, c1 = (uint32_t)(first_two >> 32), c2 = third, c3 = fourth;
    for (int round = 0; round < NDS_PHILOX_ROUNDS; round++) {
        uint64_t product0 = (uint64_t)c0 * NDS_PHILOX_MULTIPLIER_0;
        uint64_t product1 = (uint64_t)c2 * NDS_PHILOX_MULTIPLIER_1;
        c0 = (uint32_t)(product1 >> 32) ^ c1 ^ nds_philox_round_key(key, round, 0);
        c2 = (uint32_t)(product0 >> 32) ^ c3 ^ nds_philox_round_key(key, round, 1);
        c1 = (uint32_t)product1;
        c3 = (uint32_t)product0;
    }
    words[0] = c0, words[1] = c1, words[2] = c2, words[3] = c3;
}

#endif
