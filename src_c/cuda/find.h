/* Counts and searches over any axes. */
#ifndef NDS_CUDA_FIND_H
#define NDS_CUDA_FIND_H

#include "cuda/call.h"

#ifdef __cplusplus
extern "C" {
#endif

nds_status nds_cuda_count_nonzero(nds_cuda_call *call, const nds_array *array, uint64_t reduced,
                                  const nds_array *out);
/* Complex items compare as in NumPy. A slice with nothing to choose from gets `empty`. Unless
 * `has_empty` is NULL, it learns whether there was one, which may take a wait. */
nds_status nds_cuda_arg_extremum(nds_cuda_call *call, const nds_array *array, uint64_t reduced,
                                 unsigned options, int64_t empty, bool *has_empty,
                                 const nds_array *out);
nds_status nds_cuda_top_k(nds_cuda_call *call, const nds_array *array, uint64_t axes, bool largest,
                          const nds_array *values, const nds_array *indices);

#ifdef __cplusplus
}
#endif

#endif
