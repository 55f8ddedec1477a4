/* Writing items where a mask is set, which is the inverse of compressing them. */
#ifndef NDS_SIMD_EXPAND_H
#define NDS_SIMD_EXPAND_H

#include "simd/tiers/tiers.h"

struct nds_expand_loops {
    /* Writes `count` values to the items whose bits are set, which must end on a word's last set
     * bit. If `repeat`, the first value serves for all. No other byte of `items` is stored to, not
     * even with what it holds, since another thread or process may be writing it. */
    void (*expand)(char *items, const uint64_t *words, const char *values, bool repeat,
                   int64_t count, int64_t width);
};

NDS_DECLARE_TOPIC(expand);

#endif
