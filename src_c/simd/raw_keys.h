/* The commonest steps of the indexed writer, in one pass over the caller's keys. */
#ifndef NDS_SIMD_RAW_KEYS_H
#define NDS_SIMD_RAW_KEYS_H

#include "simd/updates.h"

struct nds_raw_keys_loops {
    /* As `update` in simd/combine.h, with keys in place of the cells. It takes packed single values
     * and slots, in a sum of numbers, NDS_STEP_LOWEST or a copy of 8 bytes. Returns false at a key
     * that is out of bounds. */
    bool (*update)(const nds_updates *updates, const nds_raw_keys *keys);
};

NDS_DECLARE_TOPIC(raw_keys);

#endif
