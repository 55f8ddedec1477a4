# Writing by index, and combining by key.

cimport cython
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
    "count": c.NDS_COUNT,
    "first": c.NDS_FIRST,
    "last": c.NDS_LAST,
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


cdef void *allocate_items(Py_ssize_t count, size_t width) except NULL:
    cdef void *block = PyMem_Malloc(count * width)
    if block == NULL:
        raise MemoryError
    return block


@cython.final
@cython.internal
cdef class Coordinates:
    """Arrays of keys as the kernels take them, and the key that they leave out."""

    cdef c.nds_array *arrays
    cdef const int64_t *ignore
    cdef int64_t ignored
    cdef uint64_t exempt

    def __dealloc__(self):
        PyMem_Free(self.arrays)


cdef Coordinates coordinates_of(list keys, ignore):
    """The others broadcast to the first."""
    cdef Coordinates found = Coordinates.__new__(Coordinates)
    cdef int axis
    found.arrays = <c.nds_array *>allocate_items(len(keys), sizeof(c.nds_array))
    for axis in range(len(keys)):
        describe(<cnp.ndarray?>keys[axis], &found.arrays[axis])
        if axis > 0:
            broadcast(&found.arrays[axis], found.arrays)
        if ignored_key(ignore, keys[axis], &found.ignored) == NULL:
            found.exempt |= <uint64_t>1 << axis % 64
        else:
            found.ignore = &found.ignored
    return found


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


cdef const c.nds_array *broadcast_or_null(cnp.ndarray array, const c.nds_array *target,
                                          c.nds_array *room) except? NULL:
    if array is None:
        return NULL
    describe_as(array, target, room)
    return room


def group_reduce(cnp.ndarray values, list keys not None, ignore, ops, fills, results,
                 cnp.ndarray weights=None, cnp.ndarray valid=None, bint skipnan=False):
    """Returns the first group that a search found empty, or -1.

    The other keys and the weights broadcast to the first keys. `values` and `valid` broadcast to
    their shape, followed by the further axes of the results.
    """
    cdef Coordinates given = coordinates_of(keys, ignore)
    cdef c.nds_array rows
    cdef c.nds_array described[3]
    cdef int i, count = len(ops)
    cdef int64_t first_empty
    cdef c.nds_fault fault
    cdef c.nds_status status
    rows.ndim = read_shape(keys[0].shape + results[0].shape[len(keys):], rows.shape)
    cdef c.nds_group_inputs inputs = [
        given.arrays, len(keys), given.ignore, given.exempt,
        broadcast_or_null(values, &rows, &described[0]),
        broadcast_or_null(weights, given.arrays, &described[1]),
        broadcast_or_null(valid, &rows, &described[2]), skipnan]
    cdef c.nds_array *outs = <c.nds_array *>allocate_items(
        count, sizeof(c.nds_array) + sizeof(c.nds_group_result))
    cdef c.nds_group_result *wanted = <c.nds_group_result *>(outs + count)
    try:
        for i in range(count):
            describe(<cnp.ndarray?>results[i], &outs[i])
            wanted[i] = [REDUCTIONS[ops[i]], NULL, &outs[i]]
            if fills[i] is not None and wanted[i].reduction != c.NDS_COUNT:
                wanted[i].empty = cnp.PyArray_DATA(<cnp.ndarray?>fills[i])
        with nogil:
            status = c.nds_group_reduce_many(&inputs, wanted, count, &first_empty, &fault)
    finally:
        PyMem_Free(outs)
    check(status, &fault)
    return first_empty


def bincount(cnp.ndarray keys not None, cnp.ndarray weights, int axis, cnp.ndarray out not None):
    cdef c.nds_array source, described, target
    cdef c.nds_fault fault
    cdef c.nds_status status
    describe(keys, &source)
    describe(out, &target)
    cdef const c.nds_array *addends = broadcast_or_null(weights, &source, &described)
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
            type(weights) is cnp.ndarray and (<cnp.ndarray>weights).ndim == 1
            and (<cnp.ndarray>weights).shape[0] == x.shape[0]
            and kind_of((<cnp.ndarray>weights).descr) == c.NDS_FLOAT):
        return None
    cdef c.nds_array source, described, target
    cdef c.nds_fault fault
    describe(x, &source)
    cdef int64_t largest = c.nds_largest_key(&source, NULL)
    if largest >= SHORT_VECTOR or minlength > SHORT_VECTOR:
        return None
    cdef int64_t bins = max(<int64_t>minlength, largest + 1)
    cdef cnp.ndarray counts = allocate(1, &bins, INT64 if weights is None else FLOAT64)
    cdef const c.nds_array *addends = broadcast_or_null(weights, &source, &described)
    cdef c.nds_status status
    describe(counts, &target)
    with nogil:
        status = c.nds_bincount(&source, addends, 0, &target, &fault)
    return counts if status == c.NDS_OK else None
