# Writing by index, and combining by key.

cimport numpy as cnp
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.stdint cimport int64_t, uint64_t

cimport headers as c

cdef int64_t SHORT_VECTOR = 1 << 14
cdef cnp.dtype FLOAT64 = cnp.PyArray_DescrFromType(cnp.NPY_FLOAT64)

cdef dict REDUCTIONS = {
    None: c.NDS_LAST,
    "sum": c.NDS_SUM,
    "mean": c.NDS_MEAN,
    "min": c.NDS_MIN,
    "max": c.NDS_MAX,
    "argmin": c.NDS_ARGMIN,
    "argmax": c.NDS_ARGMAX,
}


cdef const int64_t *ignored_key(ignore, cnp.ndarray keys, int64_t *storage) except? NULL:
    """Returns `ignore` as the kernels load keys, or NULL if no key can equal it."""
    if ignore is None:
        return NULL
    is_uint64 = keys.descr.kind == b"u" and cnp.PyArray_ITEMSIZE(keys) == 8
    if not (0 <= ignore < 2**64 if is_uint64 else -2**63 <= ignore < 2**63):
        return NULL
    storage[0] = <int64_t><uint64_t>ignore if is_uint64 else <int64_t>ignore
    return storage


def scatter(cnp.ndarray indices not None, cnp.ndarray values not None, int batch_dims,
            cnp.ndarray fill not None, cnp.ndarray out not None, reduce=None):
    cdef c.nds_array places, source, target
    cdef const void *item = cnp.PyArray_DATA(fill)
    cdef c.nds_reduction reduction = REDUCTIONS[reduce]
    cdef c.nds_fault fault
    cdef c.nds_status status
    describe(indices, &places)
    describe_as(values, &places, &source)
    describe(out, &target)
    with nogil:
        status = c.nds_scatter_reduce(&places, &source, batch_dims, reduction, item, &target,
                                      &fault)
    check(status, &fault)


def put_along(cnp.ndarray array not None, uint64_t axes, cnp.ndarray indices not None,
              cnp.ndarray values not None, reduce=None):
    """`values` broadcast to `indices`."""
    cdef c.nds_array target, places, source
    cdef c.nds_reduction reduction = REDUCTIONS[reduce]
    cdef c.nds_fault fault
    cdef c.nds_status status
    describe(array, &target)
    describe(indices, &places)
    describe_as(values, &places, &source)
    with nogil:
        status = c.nds_put_along_reduce(&target, axes, &places, &source, reduction, &fault)
    check(status, &fault)


def add_along(cnp.ndarray values not None, uint64_t axes, cnp.ndarray indices not None,
              bint skip_negative, cnp.ndarray out not None):
    cdef c.nds_array source, places, target
    cdef c.nds_fault fault
    cdef c.nds_status status
    describe(values, &source)
    describe_as(indices, &source, &places)
    describe(out, &target)
    with nogil:
        status = c.nds_add_along(&source, axes, &places, skip_negative, &target, &fault)
    check(status, &fault)


def largest_key(cnp.ndarray keys not None, ignore=None):
    cdef c.nds_array source
    cdef int64_t storage, largest
    cdef const int64_t *left_out = ignored_key(ignore, keys, &storage)
    describe(keys, &source)
    with nogil:
        largest = c.nds_largest_key(&source, left_out)
    return largest


def group_indices(cnp.ndarray keys not None, int64_t[::1] offsets not None,
                  int64_t[::1] positions not None, ignore=None):
    cdef c.nds_array source
    cdef int64_t storage
    cdef const int64_t *left_out = ignored_key(ignore, keys, &storage)
    cdef c.nds_fault fault
    cdef c.nds_status status
    describe(keys, &source)
    with nogil:
        status = c.nds_group_indices_ignoring(&source, offsets.shape[0] - 1, left_out, &offsets[0],
                                              &positions[0], &fault)
    check(status, &fault)


def group_reduce(cnp.ndarray values, list keys not None, ignore, op, cnp.ndarray empty,
                 cnp.ndarray out not None):
    """Counts if `values` is None. Returns the first group that a search found empty, or -1."""
    cdef c.nds_array described, target
    cdef const c.nds_array *source = described_or_null(values, &described)
    cdef const void *item = NULL if empty is None else cnp.PyArray_DATA(empty)
    cdef c.nds_reduction reduction = REDUCTIONS[op]
    cdef int64_t storage, first_empty
    cdef const int64_t *left_out = NULL
    cdef int axis, count = len(keys)
    cdef c.nds_fault fault
    cdef c.nds_status status
    describe(out, &target)
    cdef c.nds_array *coordinates = <c.nds_array *>PyMem_Malloc(count * sizeof(c.nds_array))
    if coordinates == NULL:
        raise MemoryError
    try:
        for axis in range(count):
            describe(<cnp.ndarray?>keys[axis], &coordinates[axis])
            if left_out == NULL:
                left_out = ignored_key(ignore, keys[axis], &storage)
        with nogil:
            status = c.nds_group_reduce(source, coordinates, count, left_out, reduction, item,
                                        &target, &first_empty, &fault)
    finally:
        PyMem_Free(coordinates)
    check(status, &fault)
    return first_empty


def bincount(cnp.ndarray keys not None, cnp.ndarray weights, int axis, cnp.ndarray out not None):
    cdef c.nds_array source, described, target
    cdef const c.nds_array *addends = described_or_null(weights, &described)
    cdef c.nds_fault fault
    cdef c.nds_status status
    describe(keys, &source)
    describe(out, &target)
    with nogil:
        status = c.nds_bincount(&source, addends, axis, &target, &fault)
    check(status, &fault)


def bincount_shortcut(keys, weights, minlength):
    """As `boolean_mask_shortcut`, for a short vector of keys, with few bins."""
    if type(keys) is not cnp.ndarray or type(minlength) is not int or minlength < 0:
        return None
    cdef cnp.ndarray x = keys
    if x.ndim != 1 or not cnp.PyArray_ISINTEGER(x) or not 0 < x.shape[0] <= SHORT_VECTOR:
        return None
    if weights is not None and not (
            type(weights) is cnp.ndarray and weights.shape == keys.shape
            and kind_of((<cnp.ndarray>weights).descr) == c.NDS_FLOAT):
        return None
    bins = max(minlength, largest_key(x) + 1)
    if bins > SHORT_VECTOR:
        return None
    counts = empty((bins,), INT64 if weights is None else FLOAT64)
    try:
        bincount(x, weights, 0, counts)
    except OutOfBounds:
        return None
    return counts
