/* Writing by index, and combining by key. */
#ifndef NDS_CUDA_COMBINE_H
#define NDS_CUDA_COMBINE_H

#include "cuda/call.h"

#ifdef __cplusplus
extern "C" {
#endif

#define NDS_CUDA_MOST_KEYS 7

typedef enum {
    NDS_CUDA_SUM,
    NDS_CUDA_MEAN,
    NDS_CUDA_COUNT,
    NDS_CUDA_MIN,
    NDS_CUDA_MAX,
    NDS_CUDA_ARGMIN,
    NDS_CUDA_ARGMAX,
    NDS_CUDA_FIRST,
    NDS_CUDA_LAST,
} nds_cuda_op;

/* One coordinate of the keys: integers or bools. `ignored` has the bits of a key of their type. */
typedef struct {
    const nds_array *array;
    bool ignores;
    int64_t ignored;
} nds_cuda_keys;

/* An empty group gets `fill`. Without one, it gets zero, or NaN as a mean. */
typedef struct {
    nds_cuda_op op;
    nds_cuda_item fill;
    const nds_array *out;
} nds_cuda_result;

/* Gives each coordinate's largest key, or -1, and whether any that is not ignored is negative. */
nds_status nds_cuda_largest_keys(nds_cuda_call *call, const nds_cuda_keys *keys, int key_count,
                                 int64_t *largest, bool *any_negative);

/* The keys and `weights`, which may be NULL, have one shape. `values` has that, and then the
 * further axes of the results. `first_empty` is set to the first group for which a search with no
 * fill found nothing, or to -1. Keys that are `checked` are known to be in bounds. */
nds_status nds_cuda_group_reduce(nds_cuda_call *call, const nds_array *values,
                                 const nds_cuda_keys *keys, int key_count, bool checked,
                                 const nds_array *weights, bool skipnan,
                                 const nds_cuda_result *results, int result_count,
                                 int64_t *first_empty);
nds_status nds_cuda_bincount(nds_cuda_call *call, const nds_array *keys, bool checked,
                             const nds_array *weights, int axis, const nds_array *out);
nds_status nds_cuda_scatter(nds_cuda_call *call, const nds_array *indices, const nds_array *values,
                            int batch_dims, const nds_cuda_result *result);

#ifdef __cplusplus
}
#endif

#endif
