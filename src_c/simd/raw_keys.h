/* The commonest steps of the indexed writer, in one pass over the caller's keys. */
#ifndef NDS_SIMD_RAW_KEYS_H
#define NDS_SIMD_RAW_KEYS_H

#include "simd/updates.h"

/* The caller's own keys, which are native, aligned, and 4 or 8 bytes wide. */
typedef struct {
    const char *data;
    int64_t width;
    bool from_end; /* a negative one counts from the end */
    int64_t bound;
    int64_t readable; /* so many keys are there, of which the later ones are for prefetching */
    /* The caller's values for these keys. Later ones are prefetched. */
    const char *values;
    int64_t value_width;
} nds_raw_keys;

struct nds_raw_keys_loops {
    /* As `update` in simd/combine.h, with keys in place of the cells. It takes packed single values
     * and slots, in a sum of numbers, NDS_STEP_LOWEST or a copy of 8 bytes. Returns false at a key
     * that is out of bounds. */
    bool (*update)(const nds_updates *updates, const nds_raw_keys *keys);
};

NDS_DECLARE_TOPIC(raw_keys);

#endif
