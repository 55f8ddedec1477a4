#ifndef CHECK_H
#define CHECK_H

#include <stdio.h>
#include <stdlib.h>

#include "ndsift.h"

#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: failed on %s: %s\n", __FILE__, __LINE__, nds_simd_name(),      \
                    #condition);                                                                   \
            exit(1);                                                                               \
        }                                                                                          \
    } while (0)

static inline void on_every_tier(void (*test)(void)) {
    for (int tier = 0; nds_simd_available(tier); tier++) {
        CHECK(nds_use_simd(nds_simd_available(tier)) == NDS_OK);
        printf("tier %s\n", nds_simd_name());
        test();
    }
}

#endif
