/* The seeded orders of docs/format.md. */
#ifndef NDS_CUDA_SHUFFLE_H
#define NDS_CUDA_SHUFFLE_H

#include "cuda/call.h"

#ifdef __cplusplus
extern "C" {
#endif

nds_status nds_cuda_shuffle(nds_cuda_call *call, const nds_array *array, nds_axes axes,
                            uint64_t key, const nds_array *out);
/* `out` may have any strides. */
nds_status nds_cuda_permuted(nds_cuda_call *call, const nds_array *array, int axis, uint64_t key,
                             const nds_array *out);

#ifdef __cplusplus
}
#endif

#endif
