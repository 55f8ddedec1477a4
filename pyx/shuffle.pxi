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


def shuffle(cnp.ndarray array not None, int first_axis, int axis_count, uint64_t key,
            cnp.ndarray out not None):
    cdef c.nds_array source, target
    cdef c.nds_fault fault
    cdef c.nds_status status
    describe(array, &source)
    describe(out, &target)
    with nogil:
        status = c.nds_shuffle(&source, c.nds_axes(first_axis, axis_count), key, &target, &fault)
    check(status, &fault)


def permuted(cnp.ndarray array not None, int axis, uint64_t key, cnp.ndarray out not None):
    cdef c.nds_array source, target
    cdef c.nds_fault fault
    cdef c.nds_status status
    describe(array, &source)
    describe(out, &target)
    with nogil:
        status = c.nds_permuted(&source, axis, key, &target, &fault)
    check(status, &fault)


def invert_permutation(cnp.ndarray order not None, int64_t[::1] out not None):
    cdef c.nds_array source
    cdef c.nds_fault fault
    cdef c.nds_status status
    describe(order, &source)
    with nogil:
        status = c.nds_invert_permutation(&source, &out[0], &fault)
    check(status, &fault)
