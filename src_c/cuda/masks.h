/* Finding hits, and moving items by a mask. */
#ifndef NDS_CUDA_MASKS_H
#define NDS_CUDA_MASKS_H

#include "cuda/call.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The hits of an array. The caller sets `block` to nds_cuda_hits_bytes() of device memory. */
typedef struct {
    void *block;
    int64_t size;
    int64_t count; /* unless `is_counted`, the most that there can be */
    int64_t tiles; /* that may hold hits */
    bool is_counted;
} nds_cuda_hits;

int64_t nds_cuda_hits_bytes(int64_t size);
/* Finds the first `limit` hits. It waits only if it `wants_count`. */
nds_status nds_cuda_find_hits(nds_cuda_call *call, const nds_array *array, int64_t limit,
                              bool wants_count, nds_cuda_hits *hits);

/* These three need counted hits. */
nds_status nds_cuda_hit_positions(nds_cuda_call *call, const nds_cuda_hits *hits,
                                  const nds_array *out);
nds_status nds_cuda_hit_coords(nds_cuda_call *call, const nds_cuda_hits *hits, int ndim,
                               const int64_t *shape, bool interleaved, const nds_array *out);
nds_status nds_cuda_boolean_mask(nds_cuda_call *call, const nds_array *array, nds_axes axes,
                                 const nds_cuda_hits *hits, const nds_array *out);
/* `array` may have any strides. `values` have the shape of the selection, and unless the hits are
 * counted they are the same for each. Values on the host are one item, with strides of 0. */
nds_status nds_cuda_put_masked(nds_cuda_call *call, const nds_array *array, nds_axes axes,
                               const nds_cuda_hits *hits, const nds_array *values,
                               bool values_are_on_host);

/* The operands are the condition, x and y, in the shape of `out`, which may be x or y. One that is
 * on the host is one item, with strides of 0. */
nds_status nds_cuda_where(nds_cuda_call *call, const nds_array *operands, const bool *are_on_host,
                          const nds_array *out);

#ifdef __cplusplus
}
#endif

#endif
