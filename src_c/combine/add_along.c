#include "combine/add_along.h"

#include "array/check.h"
#include "array/indices.h"
#include "combine/writer.h"

enum { ENTRY, PLACE, COLUMN, AXES };

nds_status nds_add_along(const nds_array *values, const nds_array *indices, bool skip_negative,
                         const nds_array *out, nds_fault *fault) {
    NDS_REQUIRE(nds_have_like_items(values, out) && values->kind == NDS_FLOAT &&
                    values->itemsize >= 4 && nds_can_reduce_alike(values, out, NDS_SUM),
                "values and out are not native float32 or float64 alike");
    NDS_REQUIRE(nds_holds_integers(indices), "indices is not a valid array of integers");
    NDS_REQUIRE(values->ndim == AXES && out->ndim == AXES && nds_have_one_shape(values, indices) &&
                    values->shape[ENTRY] == out->shape[ENTRY] &&
                    values->shape[COLUMN] == out->shape[COLUMN],
                "the shapes of values, indices and out do not agree");
    nds_write write = {.reduction = NDS_SUM,
                       .keys = indices,
                       .key_count = 1,
                       .mode = skip_negative ? NDS_MISSING : NDS_FROM_END,
                       .values = values,
                       .target = out,
                       .indexed_axes = 1 << PLACE,
                       .lane_axes = 1 << ENTRY | 1 << COLUMN,
                       .ordered = true};
    return nds_write_indexed(&write, fault);
}
