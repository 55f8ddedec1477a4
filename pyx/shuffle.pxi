cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t, uint64_t

cimport headers as c


cdef int write_permutation(uint64_t key, index_t[::1] out) except -1:
    cdef c.nds_fault fault
    cdef c.nds_status status
    with nogil:
        status = c.nds_permutation(out.shape[0], key, &out[0], sizeof(index_t), &fault)
    return check(status, &fault)


def permutation(int64_t n, uint64_t key, cnp.dtype dtype not None):
    cdef cnp.ndarray out = allocate(1, &n, dtype)
    if dtype.itemsize == 4:
        write_permutation[int32_t](key, out)
    else:
        write_permutation[int64_t](key, out)
    return out


cdef extern from "numpy/arrayobject.h":
    void *PyArray_HANDLER(cnp.ndarray array)


cdef cnp.ndarray private_owner(cnp.ndarray array):
    """The array that owns this memory, if NumPy or the pool allocated it, and otherwise None."""
    while not cnp.PyArray_CHKFLAGS(array, cnp.NPY_ARRAY_OWNDATA):
        base = cnp.get_array_base(array)
        if not isinstance(base, cnp.ndarray):
            return None
        array = base
    return array if PyArray_HANDLER(array) in (PyDataMem_DefaultHandler, <void *>POOL) else None


cdef list byte_ranges(dtype, int64_t start):
    """The bytes that an item's fields cover, as a start and an end for each run of them."""
    if dtype.subdtype is not None:
        inner = dtype.base
        if not inner.itemsize or byte_ranges(inner, 0) == [(0, inner.itemsize)]:
            return [(start, start + dtype.itemsize)]
        parts = [(inner, offset) for offset in range(0, dtype.itemsize, inner.itemsize)]
    elif dtype.names:
        parts = [dtype.fields[name][:2] for name in dtype.names]
    else:
        return [(start, start + dtype.itemsize)]
    runs = []
    for first, end in sorted([x for part, at in parts for x in byte_ranges(part, start + at)]):
        if runs and first <= runs[len(runs) - 1][1]:
            first, last_end = runs.pop()
            end = max(end, last_end)
        runs.append((first, end))
    return runs


cdef c.nds_status run_shuffle(const c.nds_array *source, c.nds_axes axes, bint each_lane,
                              uint64_t key, const c.nds_array *out, c.nds_target target,
                              c.nds_fault *fault) noexcept nogil:
    if each_lane:
        return c.nds_permuted_into(source, axes.first, key, out, target, fault)
    return c.nds_shuffle_into(source, axes, key, out, target, fault)


cdef int shuffle_into(cnp.ndarray array, c.nds_axes axes, bint each_lane, uint64_t key,
                      cnp.ndarray out) except -1:
    cdef c.nds_array source, result
    cdef c.nds_fault fault
    cdef c.nds_status status
    cdef cnp.ndarray owner = private_owner(out)
    cdef c.nds_target target = c.nds_target(owner is not None, c.nds_fields(0, NULL, out.itemsize))
    cdef int64_t[:, ::1] bounds
    cdef bint owns_memory = PyDataType_REFCHK(out.descr)
    if owns_memory and array.data != out.data:
        cnp.PyArray_CopyInto(out, array)
        array = out
    if array.data == out.data and cnp.PyDataType_HASFIELDS(out.descr):
        runs = byte_ranges(out.descr, 0)
        # Gaps that the owner's dtype has too are only padding.
        if runs != [(0, out.itemsize)] and (owner is None or owner.descr != out.descr):
            bounds = cnp.PyArray_FROM_OT(runs, cnp.NPY_INT64)
            target.fields.count, target.fields.bounds = len(runs), &bounds[0, 0]
    if owns_memory:
        # Items such as objects can move as bytes within their array, since no reference count
        # changes. The GIL stays held, so that no other thread sees one of them twice.
        describe(cnp.PyArray_New(cnp.ndarray, out.ndim, out.shape, cnp.NPY_VOID, out.strides,
                                 out.data, out.itemsize, 0, None), &result)
        return check(run_shuffle(&result, axes, each_lane, key, &result, target, &fault), &fault)
    describe(array, &source)
    describe(out, &result)
    with nogil:
        status = run_shuffle(&source, axes, each_lane, key, &result, target, &fault)
    return check(status, &fault)


def shuffle(cnp.ndarray array not None, int first_axis, int axis_count, uint64_t key,
            cnp.ndarray out not None):
    shuffle_into(array, c.nds_axes(first_axis, axis_count), False, key, out)


def permuted(cnp.ndarray array not None, int axis, uint64_t key, cnp.ndarray out not None):
    shuffle_into(array, c.nds_axes(axis, 1), True, key, out)


def invert_permutation(cnp.ndarray order not None, int64_t[::1] out not None):
    cdef c.nds_array source
    cdef c.nds_fault fault
    cdef c.nds_status status
    describe(order, &source)
    with nogil:
        status = c.nds_invert_permutation(&source, &out[0], &fault)
    check(status, &fault)
