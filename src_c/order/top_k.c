/* The entry point of top_k, and the choice of method.
 *
 * Each item becomes a key, an integer that is lower for a better item (simd/ranking.h), so every
 * method looks for the k lowest keys. The methods are in complex_lanes.c, columns.c, short_lanes.c
 * and long_lanes.c. The loops that they call through `loops` are in simd/order_of_width.h. */
#include "order/top_k.h"

#include "array/check.h"
#include "array/view.h"

nds_status nds_check_top_k(const nds_array *array, const nds_array *values,
                           const nds_array *indices, nds_fault *fault) {
    NDS_REQUIRE(nds_is_searchable(array), "the items are not valid, or are opaque");
    NDS_REQUIRE(nds_can_hold_indices(indices, INT64_MAX) && nds_is_contiguous(indices),
                "indices is not a valid, contiguous int64 array");
    NDS_REQUIRE(!values || (nds_have_like_items(array, values) &&
                            nds_have_one_shape(values, indices) && nds_is_contiguous(values)),
                "values is not contiguous, with the items' size and the shape of indices");
    return NDS_OK;
}

nds_status nds_best_of_lanes(const nds_lanes_job *job) {
    if (job->keying.width > 8) {
        return nds_best_of_complex_lanes(job);
    }
    if (nds_suits_columns(job)) {
        return nds_best_of_columns(job);
    }
    return job->items.size <= NDS_KEY_BATCH ? nds_best_of_short_lanes(job)
                                            : nds_best_of_long_lanes(job);
}

nds_status nds_top_k(const nds_array *array, uint64_t axes, bool largest, const nds_array *values,
                     const nds_array *indices, nds_fault *fault) {
    NDS_TRY(nds_check_top_k(array, values, indices, fault));
    NDS_REQUIRE(axes && nds_has_axis_bits(array, axes), "axes are none, or out of range");
    int lowest = nds_lowest_bit(axes);
    bool fits = indices->ndim == array->ndim - nds_popcount(axes) + 1;
    int64_t length = 1;
    for (int axis = 0, result_axis = 0; fits && axis < array->ndim; axis++) {
        if (axes >> axis & 1) {
            length *= array->shape[axis];
            result_axis += axis == lowest;
        } else {
            fits = indices->shape[result_axis++] == array->shape[axis];
        }
    }
    NDS_REQUIRE(fits, "indices differs from array on the axes that are not searched");
    NDS_REQUIRE(indices->shape[lowest] <= length, "k is more than the searched axes hold");
    if (nds_shape_size(indices->ndim, indices->shape) == 0) {
        return NDS_OK;
    }
    nds_lanes_job job;
    nds_lanes_job_init(&job, array, axes, indices->shape[lowest], largest,
                       values ? values->data : NULL, indices->data);
    return nds_best_of_lanes(&job);
}
