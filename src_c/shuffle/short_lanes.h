/* Shuffles lanes of up to NDS_ONE_BUCKET items, by Fisher-Yates on the items themselves. Threads
 * share out the lanes. */
#ifndef NDS_SHUFFLE_SHORT_LANES_H
#define NDS_SHUFFLE_SHORT_LANES_H

#include "select/transfer.h"
#include "shuffle/stream.h"

/* Lane i of `transfer`, whose axes are one-dimensional, takes the order at `origin` + i * n.
 * `is_private` is as in nds_target. */
nds_status nds_shuffle_short_lanes(const nds_transfer *transfer, nds_stream stream, int64_t origin,
                                   bool is_private);

#endif
