/* Shuffling the items themselves, lane by lane. */
#ifndef NDS_LANES_H
#define NDS_LANES_H

#include "select/transfer.h"
#include "shuffle/stream.h"

/* Lane i of `transfer`, whose axes are one-dimensional, takes the order at `origin` + i * n. */
nds_status nds_shuffle_lanes(const nds_transfer *transfer, nds_stream stream, int64_t origin);

#endif
