#ifndef CHECK_H
#define CHECK_H

#include <stdio.h>
#include <stdlib.h>

#include "simd/tiers/tiers.h"

#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: failed on %s: %s\n", __FILE__, __LINE__, nds_simd_name(),      \
                    #condition);                                                                   \
            exit(1);                                                                               \
        }                                                                                          \
    } while (0)

static inline uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        hash = (hash + ((const uint8_t *)bytes)[i] + 1) * UINT64_C(0x9E3779B97F4A7C15);
        hash ^= hash >> 29;
    }
    return hash;
}

static inline void on_every_tier(void (*test)(void)) {
    for (int tier = 0; nds_simd_available(tier); tier++) {
        CHECK(nds_use_simd(nds_simd_available(tier)));
        printf("tier %s\n", nds_simd_name());
        test();
    }
}

#endif
