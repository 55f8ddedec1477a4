# Writing by index, and combining by key, on a GPU.

from libc.stdint cimport int64_t, uint64_t

cimport headers as c

cdef dict OPS = {
    "sum": c.NDS_CUDA_SUM,
    "mean": c.NDS_CUDA_MEAN,
    "count": c.NDS_CUDA_COUNT,
    "min": c.NDS_CUDA_MIN,
    "max": c.NDS_CUDA_MAX,
    "argmin": c.NDS_CUDA_ARGMIN,
    "argmax": c.NDS_CUDA_ARGMAX,
    "first": c.NDS_CUDA_FIRST,
    "last": c.NDS_CUDA_LAST,
}


cdef View broadcast_to(View view, tuple shape):
    """Returns a view that is on the device."""
    view = on_device(view)
    if view.shape == shape:
        return view
    cdef View wide = view.sibling()
    cdef c.nds_array like
    like.ndim = read_shape(shape, like.shape)
    describe(view, &wide.array, &like)
    return wide.described(view.call, view.owner, view.dtype)


cdef int read_keys(list keys, ignore, c.nds_cuda_keys *out) except -1:
    """Returns how many arrays there are."""
    cdef View each
    if len(keys) > c.NDS_CUDA_MOST_KEYS:
        raise ValueError(
            f"on a GPU, a tuple can have at most {c.NDS_CUDA_MOST_KEYS} arrays of keys, not "
            f"{len(keys)}; join some of them with ravel_multi_index"
        )
    for each in keys:
        least = 0 if each.array.kind == c.NDS_UINT else -2**63
        out.array, out.ignores = &each.array, ignore is not None and 0 <= ignore - least < 2**64
        out.ignored = <int64_t><uint64_t>(ignore % 2**64) if out.ignores else 0
        out += 1
    return len(keys)


def largest_keys(Call call not None, list keys not None, ignore):
    """Returns each array's largest key or -1, and whether one that is not ignored is negative."""
    cdef c.nds_cuda_keys coordinates[c.NDS_CUDA_MOST_KEYS]
    cdef int64_t largest[c.NDS_CUDA_MOST_KEYS]
    cdef c.nds_bool any_negative = False
    keys = [on_device(each) for each in keys]
    cdef int count = read_keys(keys, ignore, coordinates)
    with nogil:
        status = c.nds_cuda_largest_keys(&call.state, coordinates, count, largest, &any_negative)
    call.finish(status)
    return [largest[k] for k in range(count)], any_negative


def group_reduce(Call call not None, View values not None, list keys not None, bint checked,
                 View weights, how, list results not None):
    """Fills one result for each op of a `Grouping`. Returns the first empty group, or -1."""
    cdef c.nds_cuda_keys coordinates[c.NDS_CUDA_MOST_KEYS]
    cdef c.nds_cuda_result *wanted
    cdef tuple shape = how.shape
    cdef bint skipnan = how.skipnan
    cdef int64_t first_empty = -1
    keys, values = [broadcast_to(x, shape) for x in keys], broadcast_to(values, shape + how.further)
    weights = None if weights is None else broadcast_to(weights, shape)
    cdef const c.nds_array *factors = NULL if weights is None else &weights.array
    cdef int k, count = len(results), key_count = read_keys(keys, how.ignore, coordinates)
    memory = bytearray(count * sizeof(c.nds_cuda_result))
    wanted = <c.nds_cuda_result *><char *>memory
    for k in range(count):
        wanted[k] = c.nds_cuda_result(OPS[how.ops[k]], item_of(how.fills[k]),
                                      &(<View?>results[k]).array)
    with nogil:
        status = c.nds_cuda_group_reduce(&call.state, &values.array, coordinates, key_count,
                                         checked, factors, skipnan, wanted, count, &first_empty)
    call.finish(status)
    return first_empty


def bincount(Call call not None, View keys not None, bint checked, View weights, int axis,
             View out not None):
    weights = None if weights is None else broadcast_to(weights, keys.shape)
    cdef const c.nds_array *addends = NULL if weights is None else &weights.array
    with nogil:
        status = c.nds_cuda_bincount(&call.state, &keys.array, checked, addends, axis, &out.array)
    call.finish(status)


def scatter(Call call not None, View indices not None, View values not None, int batch_dims,
            View fill not None, reduce, View out not None):
    cdef c.nds_cuda_result result = c.nds_cuda_result(OPS[reduce or "last"], item_of(fill),
                                                      &out.array)
    indices, values = on_device(indices), broadcast_to(values, indices.shape)
    with nogil:
        status = c.nds_cuda_scatter(&call.state, &indices.array, &values.array, batch_dims, &result)
    call.finish(status)
