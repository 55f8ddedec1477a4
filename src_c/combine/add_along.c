#include "combine/add_along.h"

#include "array/check.h"
#include "array/indices.h"
#include "combine/writer.h"

nds_status nds_add_along(const nds_array *values, uint64_t axes, const nds_array *indices,
                         bool skip_negative, const nds_array *out, nds_fault *fault) {
    NDS_REQUIRE(nds_have_like_items(values, out) && values->kind == NDS_FLOAT &&
                    values->itemsize >= 4 && out->kind == NDS_FLOAT && !values->swapped &&
                    !out->swapped,
                "values and out are not native float32 or float64 alike");
    NDS_REQUIRE(nds_holds_integers(indices), "indices is not a valid array of integers");
    NDS_REQUIRE(nds_has_axis_bits(out, axes), "axes are out of range");
    NDS_REQUIRE(nds_have_one_shape(values, indices) && values->ndim == out->ndim,
                "indices and values differ in shape, or out in rank");
    for (int axis = 0; axis < out->ndim; axis++) {
        NDS_REQUIRE((axes >> axis & 1) || out->shape[axis] == values->shape[axis],
                    "values and out differ on an axis that is not indexed");
    }
    nds_write write = {.keys = indices,
                       .key_count = 1,
                       .mode = skip_negative ? NDS_MISSING : NDS_FROM_END,
                       .operands = {values},
                       .results = &(nds_group_result){NDS_SUM, NULL, out},
                       .result_count = 1,
                       .indexed_axes = axes,
                       .lane_axes = ~axes,
                       .ordered = true};
    return nds_write_indexed(&write, fault);
}
