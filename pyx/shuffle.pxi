cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t, uint64_t

cimport headers as c


cdef int write_permutation(uint64_t key, index_t[::1] out) except -1:
    cdef c.nds_fault fault
    cdef c.nds_status status
    with nogil:
        status = c.nds_permutation(out.shape[0], key, &out[0], sizeof(index_t), &fault)
    return check(status, &fault)


def permutation(int64_t n, uint64_t key, cnp.dtype dtype not None, cnp.ndarray out=None):
    if out is None:
        out = allocate(1, &n, dtype)
    if dtype.itemsize == 4:
        write_permutation[int32_t](key, out)
    else:
        write_permutation[int64_t](key, out)
    return out


cdef c.nds_status run_shuffle(const c.nds_array *source, c.nds_axes axes, bint each_lane,
                              uint64_t key, const c.nds_array *out, c.nds_target target,
                              c.nds_fault *fault) noexcept nogil:
    if each_lane:
        return c.nds_permuted_into(source, axes.first, key, out, target, fault)
    return c.nds_shuffle_into(source, axes, key, out, target, fault)


cdef int shuffle_into(cnp.ndarray array, c.nds_axes axes, bint each_lane, uint64_t key,
                      cnp.ndarray out) except -1:
    """Calls src_c/shuffle/shuffle.c, and works in place if `out` is `array`.

    With `each_lane`, every lane gets an order of its own. `target` tells the kernel whether the
    memory ends with this process and which bytes it may write: see src_c/shuffle/target.h.
    """
    cdef c.nds_array source, result
    cdef c.nds_fault fault
    cdef c.nds_status status
    cdef bint is_private = private_owner(out) is not None
    cdef c.nds_target target = c.nds_target(is_private, c.nds_fields(0, NULL, out.itemsize))
    cdef int64_t[:, ::1] bounds
    cdef bint owns_memory = PyDataType_REFCHK(out.descr)
    if owns_memory and array.data != out.data:
        cnp.PyArray_CopyInto(out, array)
        array = out
    runs = own_bytes(out) if array.data == out.data else None
    if runs is not None:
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


def invert_permutations(cnp.ndarray permutations not None, int axis, int64_t[::1] out not None):
    cdef c.nds_array source
    cdef c.nds_fault fault
    cdef c.nds_status status
    describe(permutations, &source)
    with nogil:
        status = c.nds_invert_permutations(&source, axis, &out[0], &fault)
    check(status, &fault)
