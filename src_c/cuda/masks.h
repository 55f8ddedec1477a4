/* Finding hits, and moving items by a mask. */
#ifndef NDS_CUDA_MASKS_H
#define NDS_CUDA_MASKS_H

#include "cuda/call.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Counts up to `limit` hits, all of which lie among the first `*searched` items. */
nds_status nds_cuda_count_hits(nds_cuda_call *call, const nds_array *array, int64_t limit,
                               int64_t *count, int64_t *searched);
/* Fills `out` with the flat positions of those hits. */
nds_status nds_cuda_flatnonzero(nds_cuda_call *call, const nds_array *array, int64_t searched,
                                const nds_array *out);

nds_status nds_cuda_where(nds_cuda_call *call, const nds_array *condition, const nds_array *x,
                          const nds_array *y, const nds_array *out);

#ifdef __cplusplus
}
#endif

#endif
