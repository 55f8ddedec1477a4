/* Lanes of one bucket: Fisher-Yates on the items themselves, with the lanes shared out. */
#ifndef NDS_LANES_H
#define NDS_LANES_H

#include "select/transfer.h"
#include "shuffle/stream.h"

/* Lane i of `transfer`, whose axes are one-dimensional, takes the order at `origin` + i * n.
 * `is_private` is as in nds_target. */
nds_status nds_shuffle_short_lanes(const nds_transfer *transfer, nds_stream stream, int64_t origin,
                                   bool is_private);

#endif
