#ifndef NDS_SHUFFLE_H
#define NDS_SHUFFLE_H

#include "shuffle/stream.h"

/* nds_shuffle() for the lane at `origin` of a stream. */
nds_status nds_shuffle_slices(const nds_array *array, nds_axes axes, nds_stream stream,
                              int64_t origin, const nds_array *out);

#endif
