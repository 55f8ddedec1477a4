/* Repeating each item a number of times. */
#ifndef NDS_SIMD_REPEAT_H
#define NDS_SIMD_REPEAT_H

#include "simd/tiers/tiers.h"

/* Counts that are each a uint8_t, or else each an int64_t. */
typedef struct {
    const void *data;
    bool wide;
} nds_counts;

NDS_INLINE int64_t nds_count_at(nds_counts counts, int64_t i) {
    return counts.wide ? ((const int64_t *)counts.data)[i] : ((const uint8_t *)counts.data)[i];
}

NDS_INLINE nds_counts nds_counts_from(nds_counts counts, int64_t i) {
    return (nds_counts){(const char *)counts.data + i * (counts.wide ? 8 : 1), counts.wide};
}

struct nds_repeat_loops {
    /* Stores up to 65,536 counts as bytes, and returns their sum and the largest. Returns -1 if any
     * is outside [0, 255]. */
    int64_t (*narrow_counts)(uint8_t *out, const int64_t *counts, int64_t n, int64_t *largest);

    /* Writes counts[i] copies of each of `n` items at `*out`, and moves that on. It stores whole
     * vectors, and so stops a little before `end`. Returns how many items it did, which is none if
     * they are wider than two vectors. Few counts should be above `usual`, which is positive and
     * decides only the speed. */
    int64_t (*repeat)(char **out, const char *end, const char *items, nds_counts counts, int64_t n,
                      int64_t usual, int64_t width);
};

NDS_DECLARE_TOPIC(repeat);

#endif
