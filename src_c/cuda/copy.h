/* Copies and casts. */
#ifndef NDS_CUDA_COPY_H
#define NDS_CUDA_COPY_H

#include "cuda/call.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The two have one shape and type, and any strides. A `source` on the host is one broadcast item.
 */
nds_status nds_cuda_copy(nds_cuda_call *call, const nds_array *source, bool is_on_host,
                         const nds_array *target);
/* The same between two types of number. Unless `all_fit` is NULL, this waits to learn whether any
 * value was changed by more than rounding. */
nds_status nds_cuda_cast(nds_cuda_call *call, const nds_array *source, const nds_array *target,
                         bool *all_fit);
/* Between the host and the device. The host's memory is free for other uses on return. */
nds_status nds_cuda_transfer(nds_cuda_call *call, void *target, const void *source, int64_t bytes,
                             bool is_to_host);

#ifdef __cplusplus
}
#endif

#endif
