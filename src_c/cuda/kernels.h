/* The device kernels, for the binding. They trust the shapes that they are given, but check every
 * index. Arrays are in device memory, aligned and in native byte order. An `out` is contiguous
 * unless its function says otherwise, and overlaps no input. Arguments mean what they do in
 * ndsift.h. A function returns once its work is queued, unless it must wait to learn of a fault. */
#ifndef NDS_CUDA_KERNELS_H
#define NDS_CUDA_KERNELS_H

#include <stddef.h>

#include "ndsift.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Where one call runs, and how it fails. */
typedef struct {
    int device;
    void *stream;
    void *allocator;
    void *(*allocate)(void *allocator, size_t bytes); /* NULL if there is no room */
    void (*release)(void *allocator, void *block);    /* queued work may still be using it */
    nds_fault fault;
    char device_error[256]; /* not empty if CUDA itself failed; the status then means nothing */
} nds_cuda_call;

/* Whether this is the build for Thrust's host system, which runs the same code on the CPU. */
bool nds_cuda_is_on_host(void);
/* Fails if there is no driver, or no such device. */
nds_status nds_cuda_check_device(nds_cuda_call *call);

/* `out` may have any strides. With NDS_CLIP, which suits trusted indices, nothing waits. */
nds_status nds_cuda_unravel_index(nds_cuda_call *call, const nds_array *indices, nds_mode mode,
                                  int ndim, const int64_t *shape, bool fortran_order,
                                  const nds_array *out);
nds_status nds_cuda_ravel_multi_index(nds_cuda_call *call, const nds_array *coords, int ndim,
                                      const int64_t *shape, const nds_mode *modes,
                                      bool fortran_order, const nds_array *out);

/* Counts up to `limit` hits, all of which lie among the first `*searched` items. */
nds_status nds_cuda_count_hits(nds_cuda_call *call, const nds_array *array, int64_t limit,
                               int64_t *count, int64_t *searched);
/* Fills `out` with the flat positions of those hits. */
nds_status nds_cuda_flatnonzero(nds_cuda_call *call, const nds_array *array, int64_t searched,
                                const nds_array *out);

nds_status nds_cuda_count_nonzero(nds_cuda_call *call, const nds_array *array, uint64_t reduced,
                                  const nds_array *out);
/* Complex items compare as in NumPy. A slice with nothing to choose from gets -1. */
nds_status nds_cuda_arg_extremum(nds_cuda_call *call, const nds_array *array, uint64_t reduced,
                                 unsigned options, const nds_array *out);

nds_status nds_cuda_take(nds_cuda_call *call, const nds_array *array, nds_axes axes,
                         const nds_array *indices, nds_mode mode, const nds_array *out);
nds_status nds_cuda_take_along(nds_cuda_call *call, const nds_array *array, uint64_t axes,
                               const nds_array *indices, nds_mode mode, const void *fill,
                               const nds_array *out);
nds_status nds_cuda_where(nds_cuda_call *call, const nds_array *condition, const nds_array *x,
                          const nds_array *y, const nds_array *out);
nds_status nds_cuda_scatter(nds_cuda_call *call, const nds_array *indices, const nds_array *values,
                            int batch_dims, const void *fill, const nds_array *out);

/* Fills each lane along the last axis of `out` with its order. */
nds_status nds_cuda_orders(nds_cuda_call *call, uint64_t key, const nds_array *out);
nds_status nds_cuda_invert_permutation(nds_cuda_call *call, const nds_array *permutation,
                                       const nds_array *out);

#ifdef __cplusplus
}
#endif

#endif
