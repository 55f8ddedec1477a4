/* Comparing items with one value, straight to the bits of a mask. */
#ifndef NDS_SIMD_COMPARE_H
#define NDS_SIMD_COMPARE_H

#include "simd/tiers/tiers.h"

/* Every comparison with one value asks whether an item's key is among `low` and the `span` integers
 * after it, wrapping round. Integers make the answer the same in any floating-point mode. */
typedef struct {
    uint64_t low;
    uint64_t span;
    bool mirrors; /* the key of an item with the sign bit has its other bits flipped */
    bool outside; /* the answer is the opposite */
} nds_key_range;

struct nds_compare_loops {
    /* Sets one bit for each item of `width` 1, 2, 4 or 8, pads the last word with zeros, and
     * returns how many bits it set. */
    int64_t (*pack_in_range)(uint64_t *words, const char *items, int64_t n,
                             const nds_key_range *range, int64_t width);
};

NDS_DECLARE_TOPIC(compare);

#endif
