/* Coordinates, and moving items by index. */
#ifndef NDS_CUDA_KERNELS_H
#define NDS_CUDA_KERNELS_H

#include "cuda/call.h"

#ifdef __cplusplus
extern "C" {
#endif

/* `out` may have any strides. With NDS_CLIP, which suits trusted indices, nothing waits. */
nds_status nds_cuda_unravel_index(nds_cuda_call *call, const nds_array *indices, nds_mode mode,
                                  int ndim, const int64_t *shape, bool fortran_order,
                                  const nds_array *out);
nds_status nds_cuda_ravel_multi_index(nds_cuda_call *call, const nds_array *coords, int ndim,
                                      const int64_t *shape, const nds_mode *modes,
                                      bool fortran_order, const nds_array *out);

nds_status nds_cuda_take(nds_cuda_call *call, const nds_array *array, nds_axes axes,
                         const nds_array *indices, nds_mode mode, const nds_array *out);
/* `indices` has the shape of `out`. `fill` may be NULL. */
nds_status nds_cuda_take_along(nds_cuda_call *call, const nds_array *array, uint64_t axes,
                               const nds_array *indices, const nds_cuda_item *fill,
                               const nds_array *out);

nds_status nds_cuda_invert_permutation(nds_cuda_call *call, const nds_array *permutation,
                                       const nds_array *out);

#ifdef __cplusplus
}
#endif

#endif
