/* Turning runs of items into the keys of simd/ranking.h. */
#ifndef NDS_SIMD_KEYS_H
#define NDS_SIMD_KEYS_H

#include "simd/ranking.h"
#include "simd/tiers/tiers.h"

struct nds_keys_loops {
    /* Writes aligned keys of `key_width` 4 or 8, for items that are no wider. Returns the lowest.
     */
    int64_t (*make)(char *keys, int64_t key_width, const char *items, int64_t n,
                    const nds_ranking *by);
    /* Turns the two 4-byte keys of each complex item into one of 8 bytes, and returns the lowest.
     */
    int64_t (*join_complex)(char *keys, int64_t n);
};

NDS_DECLARE_TOPIC(keys);

#endif
