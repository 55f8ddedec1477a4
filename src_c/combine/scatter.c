#include <string.h>

#include "array/check.h"
#include "combine/writer.h"

nds_status nds_scatter_reduce(const nds_array *indices, const nds_array *values, int batch_dims,
                              nds_reduction reduction, const void *fill, const nds_array *out,
                              nds_fault *fault) {
    NDS_REQUIRE(nds_holds_integers(indices), "indices is not a valid array of integers");
    NDS_REQUIRE(nds_is_array(values) && nds_is_array(out), "values and out are not valid arrays");
    NDS_REQUIRE(nds_can_reduce_into(values, out, reduction),
                "the reduction does not suit the types of values and out");
    NDS_REQUIRE(nds_have_one_shape(indices, values), "indices and values differ in shape");
    NDS_REQUIRE(batch_dims >= 0 && batch_dims <= nds_min(indices->ndim, out->ndim) &&
                    memcmp(indices->shape, out->shape, (size_t)batch_dims * sizeof(int64_t)) == 0,
                "batch_dims is not a number of leading axes that indices and out share");
    NDS_REQUIRE(fill, "fill is NULL");
    nds_write write = {.keys = indices,
                       .key_count = 1,
                       .mode = NDS_STRICT,
                       .operands = {values},
                       .results = &(nds_group_result){reduction, fill, out},
                       .result_count = 1,
                       .indexed_axes = ~nds_leading_axes(batch_dims),
                       .lane_axes = nds_leading_axes(batch_dims),
                       .copies = reduction == NDS_LAST};
    return nds_write_indexed(&write, fault);
}

nds_status nds_scatter(const nds_array *indices, const nds_array *values, int batch_dims,
                       const void *fill, const nds_array *out, nds_fault *fault) {
    return nds_scatter_reduce(indices, values, batch_dims, NDS_LAST, fill, out, fault);
}
