/* Lanes of more than one bucket: a stable counting sort by label, then Fisher-Yates on each bucket
 * while it is in the cache, both on all threads. */
#ifndef NDS_LONG_LANE_H
#define NDS_LONG_LANE_H

#include "shuffle/stream.h"

/* The widest item that is moved directly. It bounds the scratch that a position needs. */
enum { NDS_NARROW_ITEM = 16 };

/* Everything that lanes of one length and layout need, so that no lane can fail halfway. */
typedef struct {
    nds_stream stream;
    int64_t n;
    int64_t width;
    int label_bits;
    int64_t chunks;
    int64_t *cursors; /* [chunk][label] */
    uint32_t tray_capacity;
    int64_t tray_bytes; /* per chunk */
    char *trays;
    char *scratch; /* NULL if the lane is sorted straight into its destination */
} nds_long_lane;

/* `needs_scratch`: the destination is strided, or is the source. */
nds_status nds_long_lane_init(nds_long_lane *lane, nds_stream stream, int64_t n, int64_t width,
                              bool needs_scratch);
void nds_long_lane_free(nds_long_lane *lane);

/* A NULL `src` stands for the integers 0 .. n-1, of `width` 4 or 8. */
void nds_long_lane_shuffle(const nds_long_lane *lane, int64_t origin, char *dst, int64_t dst_step,
                           const char *src, int64_t src_step);

#endif
