cimport numpy as cnp
from libc.stdint cimport INT64_MAX

cimport headers as c


cpdef put_masked(cnp.ndarray array, int first_axis, int axis_count, Hits hits, cnp.ndarray values):
    """`values` must broadcast to the shape of the selected slices."""
    cdef c.nds_array target, selected, source
    cdef c.nds_fault fault
    cdef c.nds_status status
    cdef int axis
    describe(array, &target)
    selected.ndim = target.ndim - axis_count + 1
    for axis in range(selected.ndim):
        selected.shape[axis] = target.shape[axis if axis < first_axis else axis + axis_count - 1]
    selected.shape[first_axis] = hits.count
    describe_as(values, &selected, &source)
    with nogil:
        status = c.nds_put_masked(&target, c.nds_axes(first_axis, axis_count), hits.hits, &source,
                                  &fault)
    check(status, &fault)


cdef bint is_apart(cnp.ndarray a, cnp.ndarray b) noexcept:
    """Whether both arrays are contiguous, and share no byte."""
    return (cnp.PyArray_ISONESEGMENT(a) and cnp.PyArray_ISONESEGMENT(b)
            and (a.data + cnp.PyArray_NBYTES(a) <= b.data
                 or b.data + cnp.PyArray_NBYTES(b) <= a.data))


def put_masked_shortcut(cnp.ndarray array not None, mask, cnp.ndarray values not None, axis):
    """As `boolean_mask_shortcut`, for a mask over the first axes. Returns whether it wrote."""
    is_bools = type(mask) is Bits or type(mask) is cnp.ndarray and mask.dtype is BOOL
    if not (is_bools and type(axis) is int and axis == 0 and values.descr == array.descr
            and not (PyDataType_REFCHK(array.descr) or cnp.PyDataType_HASFIELDS(array.descr))
            and cnp.PyArray_ISWRITEABLE(array) and is_apart(array, values)):
        return False
    cdef tuple shape = (<object>array).shape, covered = mask.shape
    cdef Py_ssize_t count = len(covered)
    if not covered or shape[:count] != covered:
        return False
    cdef Hits hits = find_hits(mask, INT64_MAX)
    if values.ndim and (<object>values).shape != (hits.count,) + shape[count:]:
        return False
    put_masked(array, 0, count, hits, values)
    return True
