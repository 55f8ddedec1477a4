/* Counts and searches over any axes. */
#ifndef NDS_CUDA_FIND_H
#define NDS_CUDA_FIND_H

#include "cuda/call.h"

#ifdef __cplusplus
extern "C" {
#endif

nds_status nds_cuda_count_nonzero(nds_cuda_call *call, const nds_array *array, uint64_t reduced,
                                  const nds_array *out);
/* Complex items compare as in NumPy. A slice with nothing to choose from gets -1. */
nds_status nds_cuda_arg_extremum(nds_cuda_call *call, const nds_array *array, uint64_t reduced,
                                 unsigned options, const nds_array *out);

#ifdef __cplusplus
}
#endif

#endif
