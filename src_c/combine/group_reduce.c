#include <string.h>

#include "array/check.h"
#include "combine/keys.h"
#include "combine/writer.h"

static bool holds_int64(const nds_array *array) {
    return nds_holds_integers(array) && array->itemsize == 8 && !array->swapped;
}

static bool holds_sum(const nds_array *out, const nds_array *values, const nds_array *weights) {
    return out->kind != NDS_BOOL && nds_can_reduce_into(values, out, NDS_SUM) &&
           (!weights ||
            (out->kind != NDS_TIME && (!nds_holds_integers(out) || nds_holds_keys(weights))));
}

static bool holds_result(const nds_group_result *result, const nds_array *values,
                         const nds_array *weights) {
    const nds_array *out = result->out;
    if (!values || result->reduction == NDS_COUNT) {
        return result->reduction == NDS_COUNT && holds_int64(out);
    }
    switch (result->reduction) {
    case NDS_SUM: return holds_sum(out, values, weights);
    case NDS_MEAN: return holds_sum(out, values, weights) && !nds_holds_integers(out);
    case NDS_MIN:
    case NDS_MAX: return nds_can_reduce_into(values, out, result->reduction);
    case NDS_ARGMIN:
    case NDS_ARGMAX: return nds_is_ordered(values) && holds_int64(out);
    case NDS_FIRST:
    case NDS_LAST:
        return out->kind == values->kind && out->itemsize == values->itemsize &&
               (out->kind != NDS_OPAQUE || out->swapped == values->swapped);
    default: return false;
    }
}

static bool has_extents(const nds_array *array, int axis, int count, const int64_t *extents) {
    return memcmp(array->shape + axis, extents, (size_t)count * sizeof *extents) == 0;
}

static nds_status check_inputs(const nds_group_inputs *inputs, const nds_array *out,
                               nds_fault *fault) {
    const nds_array *keys = inputs->keys, *values = inputs->values;
    const nds_array *weights = inputs->weights, *valid = inputs->valid;
    NDS_REQUIRE(keys && inputs->key_count >= 1 && inputs->key_count <= out->ndim,
                "key_count is not a number of the axes of out");
    for (int k = 0; k < inputs->key_count; k++) {
        NDS_REQUIRE(nds_holds_keys(&keys[k]) && nds_have_one_shape(&keys[k], keys),
                    "keys are not valid arrays of integers or bools, of one shape");
    }
    NDS_REQUIRE(!values || nds_is_array(values), "values is not a valid array");
    const nds_array *shaped = values ? values : keys;
    int further = out->ndim - inputs->key_count;
    NDS_REQUIRE(shaped->ndim == keys->ndim + further &&
                    has_extents(shaped, 0, keys->ndim, keys->shape) &&
                    has_extents(shaped, keys->ndim, further, out->shape + inputs->key_count),
                "the shape of values is not that of the keys and then the further axes of out");
    NDS_REQUIRE(!weights || (nds_is_ordered(weights) && weights->kind != NDS_TIME &&
                             nds_have_one_shape(weights, keys)),
                "weights is not a valid array of real numbers with the shape of the keys");
    NDS_REQUIRE(!valid || (nds_is_array(valid) && valid->kind == NDS_BOOL &&
                           nds_have_one_shape(valid, shaped)),
                "valid is not a valid array of bools with the shape of values");
    return NDS_OK;
}

nds_status nds_group_reduce_many(const nds_group_inputs *inputs, const nds_group_result *results,
                                 int result_count, int64_t *first_empty, nds_fault *fault) {
    NDS_REQUIRE(inputs && results && result_count >= 1, "inputs is NULL, or there are no results");
    for (int i = 0; i < result_count; i++) {
        const nds_array *out = results[i].out;
        NDS_REQUIRE(nds_is_array(out) && nds_is_contiguous(out) &&
                        nds_have_one_shape(out, results->out),
                    "each out is not a valid contiguous array, or they differ in shape");
    }
    NDS_TRY(check_inputs(inputs, results->out, fault));
    bool adds = false;
    for (int i = 0; i < result_count; i++) {
        NDS_REQUIRE(holds_result(&results[i], inputs->values, inputs->weights),
                    "a reduction does not suit the types of values, weights and out");
        NDS_REQUIRE(results[i].out->itemsize > 0 || result_count == 1,
                    "items of no bytes can have only one result");
        adds |= results[i].reduction == NDS_SUM || results[i].reduction == NDS_MEAN;
    }
    nds_write write = {.keys = inputs->keys,
                       .key_count = inputs->key_count,
                       .mode = NDS_STRICT,
                       .ignore = inputs->ignore,
                       .exempt = inputs->exempt,
                       .operands = {inputs->values, adds ? inputs->weights : NULL, inputs->valid},
                       .skip_nan = inputs->skip_nan,
                       .results = results,
                       .result_count = result_count,
                       .indexed_axes = nds_leading_axes(inputs->key_count),
                       .first_empty = first_empty};
    return nds_write_indexed(&write, fault);
}

/* A sum of no values counts the keys. */
static nds_group_result sum_or_count(const nds_array *values, nds_group_result result) {
    return !values && result.reduction == NDS_SUM ? (nds_group_result){NDS_COUNT, NULL, result.out}
                                                  : result;
}

nds_status nds_group_reduce(const nds_array *values, const nds_array *keys, int key_count,
                            const int64_t *ignore, nds_reduction reduction, const void *empty,
                            const nds_array *out, int64_t *first_empty, nds_fault *fault) {
    nds_group_inputs inputs = {
        .keys = keys, .key_count = key_count, .ignore = ignore, .values = values};
    nds_group_result result = sum_or_count(values, (nds_group_result){reduction, empty, out});
    return nds_group_reduce_many(&inputs, &result, 1, first_empty, fault);
}

nds_status nds_bincount(const nds_array *keys, const nds_array *weights, int axis,
                        const nds_array *out, nds_fault *fault) {
    NDS_REQUIRE(nds_holds_keys(keys), "keys is not a valid array of integers or bools");
    NDS_REQUIRE(axis >= 0 && axis < keys->ndim, "axis is out of range");
    NDS_REQUIRE(!weights || (nds_is_array(weights) && nds_have_one_shape(weights, keys)),
                "weights is not a valid array with the shape of keys");
    nds_group_result result = sum_or_count(weights, (nds_group_result){NDS_SUM, NULL, out});
    NDS_REQUIRE(nds_is_array(out) && holds_result(&result, weights, NULL),
                "out is not valid, or its type does not suit the result");
    NDS_REQUIRE(nds_has_shape_of(out, keys, (nds_axes){axis, 1}, 1, &out->shape[axis]),
                "out and keys differ on another axis");
    nds_write write = {.keys = keys,
                       .key_count = 1,
                       .mode = NDS_STRICT,
                       .operands = {weights},
                       .results = &result,
                       .result_count = 1,
                       .indexed_axes = UINT64_C(1) << axis,
                       .lane_axes = ~(UINT64_C(1) << axis)};
    return nds_write_indexed(&write, fault);
}
