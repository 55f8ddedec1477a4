/* The seeded orders of docs/shuffle.md. */
#ifndef NDS_CUDA_SHUFFLE_H
#define NDS_CUDA_SHUFFLE_H

#include "cuda/call.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Fills each lane along the last axis of `out` with its order. */
nds_status nds_cuda_orders(nds_cuda_call *call, uint64_t key, const nds_array *out);

#ifdef __cplusplus
}
#endif

#endif
