/* Picking the same few items from each of many small records, a vector of bytes at a time. That
 * packs a strided array, and gathers along a short last axis. */
#ifndef NDS_PATTERN_H
#define NDS_PATTERN_H

#include "simd/copy.h"

typedef struct {
    nds_byte_picks picks;
    int64_t records; /* in one vector */
} nds_pattern;

/* Records lie `step` bytes apart, and item i is `positions[i] * scale` bytes into one. Returns
 * false if vectors would not pay. */
bool nds_pattern_init(nds_pattern *pattern, int64_t step, const int64_t *positions, int64_t n,
                      int64_t scale, int64_t width);

/* Packs the items of the first records into `dst`, and returns how many. The rest are left to the
 * caller. */
NDS_INLINE int64_t nds_pattern_apply(const nds_pattern *pattern, char *dst, const char *src,
                                     int64_t records) {
    return pattern->records *
           NDS_SIMD(copy)->pick_bytes(dst, src, &pattern->picks, records / pattern->records);
}

#endif
