/* The shuffles of ndsift.h, for callers that know more than its arguments can say. */
#ifndef NDS_SHUFFLE_H
#define NDS_SHUFFLE_H

#include "shuffle/stream.h"
#include "shuffle/target.h"

/* nds_shuffle() and nds_permuted(), with what the caller knows about `out`. That matters only in
 * place. Memory that is not known to be private may still be found to be. */
nds_status nds_shuffle_into(const nds_array *array, nds_axes axes, uint64_t key,
                            const nds_array *out, nds_target target, nds_fault *fault);
nds_status nds_permuted_into(const nds_array *array, int axis, uint64_t key, const nds_array *out,
                             nds_target target, nds_fault *fault);

/* nds_shuffle() for the lane at `origin` of a stream. It trusts its arguments. */
nds_status nds_shuffle_slices(const nds_array *array, nds_axes axes, nds_stream stream,
                              int64_t origin, const nds_array *out);

#endif
