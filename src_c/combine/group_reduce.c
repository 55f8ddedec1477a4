#include <string.h>

#include "array/check.h"
#include "combine/keys.h"
#include "combine/writer.h"

static bool is_real(nds_kind kind) {
    return kind == NDS_FLOAT || kind == NDS_BFLOAT;
}

static bool is_int64(const nds_array *array) {
    return (array->kind == NDS_INT || array->kind == NDS_UINT) && array->itemsize == 8 &&
           !array->swapped;
}

static bool holds_result(const nds_array *out, const nds_array *values, nds_reduction reduction) {
    if (!values) {
        return reduction == NDS_SUM && is_int64(out);
    }
    bool integers = nds_holds_keys(values);
    switch (reduction) {
    case NDS_SUM:
    case NDS_MEAN:
        if (is_int64(out)) {
            return reduction == NDS_SUM && integers;
        }
        return !out->swapped && (values->kind == NDS_COMPLEX
                                     ? out->kind == NDS_COMPLEX
                                     : is_real(out->kind) && (integers || is_real(values->kind)));
    case NDS_MIN:
    case NDS_MAX:
        return nds_is_ordered(values) && out->kind == values->kind &&
               out->itemsize == values->itemsize && out->swapped == values->swapped;
    case NDS_ARGMIN:
    case NDS_ARGMAX: return nds_is_ordered(values) && is_int64(out);
    default: return false;
    }
}

static bool has_extents(const nds_array *array, int axis, int count, const int64_t *extents) {
    return memcmp(array->shape + axis, extents, (size_t)count * sizeof *extents) == 0;
}

nds_status nds_group_reduce(const nds_array *values, const nds_array *keys, int key_count,
                            const int64_t *ignore, nds_reduction reduction, const void *empty,
                            const nds_array *out, int64_t *first_empty, nds_fault *fault) {
    NDS_REQUIRE(nds_is_array(out) && nds_is_contiguous(out), "out is not a valid contiguous array");
    NDS_REQUIRE(keys && key_count >= 1 && key_count <= out->ndim,
                "key_count is not a number of the axes of out");
    for (int k = 0; k < key_count; k++) {
        NDS_REQUIRE(nds_holds_keys(&keys[k]) && nds_have_one_shape(&keys[k], keys),
                    "keys are not valid arrays of integers or bools, of one shape");
    }
    NDS_REQUIRE(!values || nds_is_array(values), "values is not a valid array");
    const nds_array *shaped = values ? values : keys;
    int further = out->ndim - key_count;
    NDS_REQUIRE(shaped->ndim == keys->ndim + further &&
                    has_extents(shaped, 0, keys->ndim, keys->shape) &&
                    has_extents(shaped, keys->ndim, further, out->shape + key_count),
                "the shape of values is not that of the keys and then the further axes of out");
    NDS_REQUIRE(holds_result(out, values, reduction),
                "the reduction does not suit the types of values and out");
    nds_write write = {.reduction = reduction,
                       .keys = keys,
                       .key_count = key_count,
                       .mode = NDS_STRICT,
                       .ignore = ignore,
                       .values = values,
                       .target = out,
                       .indexed_axes = nds_leading_axes(key_count),
                       .fill = values ? empty : NULL,
                       .first_empty = first_empty};
    return nds_write_indexed(&write, fault);
}

nds_status nds_bincount(const nds_array *keys, const nds_array *weights, int axis,
                        const nds_array *out, nds_fault *fault) {
    NDS_REQUIRE(nds_holds_keys(keys), "keys is not a valid array of integers or bools");
    NDS_REQUIRE(axis >= 0 && axis < keys->ndim, "axis is out of range");
    NDS_REQUIRE(!weights || (nds_is_array(weights) && nds_have_one_shape(weights, keys)),
                "weights is not a valid array with the shape of keys");
    NDS_REQUIRE(nds_is_array(out) && holds_result(out, weights, NDS_SUM),
                "out is not valid, or its type does not suit the result");
    NDS_REQUIRE(nds_has_shape_of(out, keys, (nds_axes){axis, 1}, 1, &out->shape[axis]),
                "out and keys differ on another axis");
    nds_write write = {.reduction = NDS_SUM,
                       .keys = keys,
                       .key_count = 1,
                       .mode = NDS_STRICT,
                       .values = weights,
                       .target = out,
                       .indexed_axes = UINT64_C(1) << axis,
                       .lane_axes = ~(UINT64_C(1) << axis)};
    return nds_write_indexed(&write, fault);
}
