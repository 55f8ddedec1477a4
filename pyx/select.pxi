cimport cython
cimport numpy as cnp
from libc.stdint cimport INT64_MAX, int64_t, uint64_t

cimport headers as c


cpdef boolean_mask(cnp.ndarray array, int first_axis, int axis_count, Hits hits, cnp.ndarray out):
    cdef c.nds_array source, target
    cdef c.nds_fault fault
    cdef c.nds_status status
    describe(array, &source)
    describe(out, &target)
    with nogil:
        status = c.nds_boolean_mask(&source, c.nds_axes(first_axis, axis_count), hits.hits, &target,
                                    &fault)
    check(status, &fault)


def boolean_mask_shortcut(cnp.ndarray array not None, mask, axis):
    """The whole of the commonest call, since each step in Python takes longer than a small kernel.

    Returns None for any other, and so for every mistake.
    """
    is_bools = type(mask) is Bits or type(mask) is cnp.ndarray and mask.dtype is BOOL
    if not is_bools or type(axis) is not int or not 0 <= axis < array.ndim:
        return None
    cdef tuple shape = (<object>array).shape, covered = mask.shape
    cdef Py_ssize_t end = axis + len(covered)
    if PyDataType_REFCHK(array.descr) or not covered or shape[axis:end] != covered:
        return None
    cdef Hits hits = find_hits(mask, INT64_MAX)
    out = empty(shape[:axis] + (hits.count,) + shape[end:], array.descr, array)
    boolean_mask(array, axis, len(covered), hits, out)
    return out


def take(cnp.ndarray array not None, int first_axis, int axis_count, cnp.ndarray indices not None,
         c.nds_mode mode, cnp.ndarray out not None):
    cdef c.nds_array source, picks, target
    cdef c.nds_fault fault
    cdef c.nds_status status
    describe(array, &source)
    describe(indices, &picks)
    describe(out, &target)
    with nogil:
        status = c.nds_take(&source, c.nds_axes(first_axis, axis_count), &picks, mode, &target,
                            &fault)
    check(status, &fault)


def where(condition, cnp.ndarray x not None, cnp.ndarray y not None, cnp.ndarray out not None):
    cdef c.nds_array flags, if_true, if_false, target
    cdef c.nds_fault fault
    cdef c.nds_status status
    describe(out, &target)
    describe_as(x, &target, &if_true)
    describe_as(y, &target, &if_false)
    if type(condition) is Bits:
        where_bits(condition, &if_true, &if_false, &target)
        return
    describe_as(<cnp.ndarray?>condition, &target, &flags)
    with nogil:
        status = c.nds_where(&flags, &if_true, &if_false, &target, &fault)
    check(status, &fault)


def take_along(cnp.ndarray array not None, uint64_t axes, cnp.ndarray indices not None,
               cnp.ndarray fill, cnp.ndarray out not None):
    cdef c.nds_array source, picks, target
    cdef const void *item = NULL if fill is None else cnp.PyArray_DATA(fill)
    cdef c.nds_fault fault
    cdef c.nds_status status
    describe(array, &source)
    describe(out, &target)
    describe_as(indices, &target, &picks)
    with nogil:
        status = c.nds_take_along(&source, axes, &picks, item, &target, &fault)
    check(status, &fault)


@cython.final
cdef class Repeats:
    """A private copy of some counts, which sizes a result and then fills it."""

    cdef c.nds_repeats *repeats
    cdef readonly int64_t total

    def __cinit__(self, cnp.ndarray counts not None):
        cdef c.nds_array source
        cdef c.nds_fault fault
        cdef c.nds_status status
        describe(counts, &source)
        with nogil:
            status = c.nds_repeats_read(&source, &self.repeats, &fault)
        check(status, &fault)
        self.total = c.nds_repeats_total(self.repeats)

    def __dealloc__(self):
        c.nds_repeats_free(self.repeats)


def repeat(cnp.ndarray array not None, int first_axis, int axis_count, Repeats counts not None,
           cnp.ndarray out not None):
    cdef c.nds_array source, target
    cdef c.nds_fault fault
    cdef c.nds_status status
    describe(array, &source)
    describe(out, &target)
    with nogil:
        status = c.nds_repeat(&source, c.nds_axes(first_axis, axis_count), counts.repeats, &target,
                              &fault)
    check(status, &fault)


def repeat_shortcut(cnp.ndarray array not None, repeats, axis):
    """As `boolean_mask_shortcut`, for a Python integer or a vector of integers."""
    cdef tuple shape = (<object>array).shape
    cdef int first = 0, count = array.ndim
    if PyDataType_REFCHK(array.descr) or not count or not cnp.PyArray_SIZE(array):
        return None
    if type(axis) is int and -count <= axis < count:
        first, count = axis % count, 1
    elif axis is not None:
        return None
    length = cnp.PyArray_SIZE(array) if axis is None else shape[first]
    if type(repeats) is int and 0 <= repeats <= INT64_MAX:
        times, counts = length, allocate(0, NULL, INT64)
        (<int64_t *>cnp.PyArray_DATA(counts))[0] = repeats
    elif (type(repeats) is cnp.ndarray and cnp.PyArray_ISINTEGER(repeats)
          and repeats.shape == (length,)):
        times, counts = 1, repeats
    else:
        return None
    try:
        copies = Repeats(counts)
    except OutOfBounds:
        return None
    total = times * <object>copies.total
    if total > INT64_MAX:
        return None
    out = empty(shape[:first] + (total,) + shape[first + count:], array.descr)
    repeat(array, first, count, copies, out)
    return out
