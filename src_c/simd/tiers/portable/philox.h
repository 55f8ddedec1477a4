/* Philox for simd/random.c, one block at a time. */
#ifndef NDS_SIMD_PORTABLE_PHILOX_H
#define NDS_SIMD_PORTABLE_PHILOX_H

#include "simd/philox.h"

static void philox(uint32_t *words, uint64_t key, uint64_t first, uint32_t third, uint32_t fourth,
                   int64_t blocks) {
    for (int64_t i = 0; i < blocks; i++) {
        nds_philox_block(words + 4 * i, key, first + (uint64_t)i, third, fourth);
    }
}

#endif
