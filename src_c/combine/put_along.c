#include "array/check.h"
#include "combine/writer.h"

nds_status nds_put_along_reduce(const nds_array *array, uint64_t axes, const nds_array *indices,
                                const nds_array *values, nds_reduction reduction,
                                nds_fault *fault) {
    NDS_REQUIRE(nds_is_array(array) && nds_is_array(values),
                "array and values are not valid arrays");
    NDS_REQUIRE(nds_can_reduce_into(values, array, reduction),
                "the reduction does not suit the types of array and values");
    NDS_REQUIRE(nds_holds_integers(indices), "indices is not a valid array of integers");
    NDS_REQUIRE(nds_has_axis_bits(array, axes), "axes are out of range");
    NDS_REQUIRE(nds_have_one_shape(indices, values) && array->ndim == indices->ndim,
                "indices and values differ in shape, or array in rank");
    for (int axis = 0; axis < array->ndim; axis++) {
        NDS_REQUIRE((axes >> axis & 1) || array->shape[axis] == 1 ||
                        array->shape[axis] == indices->shape[axis],
                    "array and indices differ on an axis that is not indexed");
    }
    nds_write write = {.keys = indices,
                       .key_count = 1,
                       .mode = NDS_FROM_END,
                       .operands = {values},
                       .results = &(nds_group_result){reduction, NULL, array},
                       .result_count = 1,
                       .indexed_axes = axes,
                       .lane_axes = ~axes,
                       .in_place = true,
                       .copies = reduction == NDS_LAST};
    return nds_write_indexed(&write, fault);
}

nds_status nds_put_along(const nds_array *array, uint64_t axes, const nds_array *indices,
                         const nds_array *values, nds_fault *fault) {
    return nds_put_along_reduce(array, axes, indices, values, NDS_LAST, fault);
}
