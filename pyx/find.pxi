cimport cython
cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t, uint64_t

cimport headers as c


@cython.final
cdef class Hits:
    """Where an array was nonzero at one moment, up to a limit."""

    cdef c.nds_hits *hits
    cdef int64_t size
    cdef readonly int64_t count

    def __dealloc__(self):
        c.nds_hits_free(self.hits)

    def flat(self, cnp.dtype dtype not None):
        """The flat positions."""
        cdef cnp.ndarray out = allocate(1, &self.count, dtype)
        if dtype.itemsize == 4:
            write_flat[int32_t](self.hits, &self.size, out)
        else:
            write_flat[int64_t](self.hits, &self.size, out)
        return out

    def coords(self, tuple shape not None, bint interleaved, cnp.dtype dtype not None):
        """The coordinates: (count, ndim) if interleaved, else (ndim, count)."""
        cdef int64_t dims[c.NDS_MAX_DIMS]
        cdef int ndim = read_shape(shape, dims)
        cdef int64_t block[2]
        block[interleaved], block[not interleaved] = ndim, self.count
        cdef cnp.ndarray out = allocate(2, block, dtype)
        if dtype.itemsize == 4:
            write_coords[int32_t](self.hits, ndim, dims, interleaved, out)
        else:
            write_coords[int64_t](self.hits, ndim, dims, interleaved, out)
        return out


cdef int write_flat(const c.nds_hits *hits, const int64_t *shape, index_t[::1] out) except -1:
    cdef c.nds_fault fault
    cdef c.nds_status status
    with nogil:
        status = c.nds_hits_coords(hits, 1, shape, False, &out[0], sizeof(index_t), &fault)
    return check(status, &fault)


cdef int write_coords(const c.nds_hits *hits, int ndim, const int64_t *shape, bint interleaved,
                      index_t[:, ::1] out) except -1:
    cdef c.nds_fault fault
    cdef c.nds_status status
    with nogil:
        status = c.nds_hits_coords(hits, ndim, shape, interleaved, &out[0, 0], sizeof(index_t),
                                   &fault)
    return check(status, &fault)


cpdef count_nonzero(array, uint64_t reduced, cnp.ndarray out):
    cdef c.nds_array source, target
    cdef c.nds_fault fault
    cdef c.nds_status status
    describe(out, &target)
    if type(array) is Bits:
        count_bits(array, reduced, &target)
        return
    describe(<cnp.ndarray?>array, &source)
    with nogil:
        status = c.nds_count_nonzero(&source, reduced, &target, &fault)
    check(status, &fault)


cdef uint64_t plainly_reduced(cnp.ndarray array, axis):
    """The bits for all axes or for one, or 0 if a shortcut should decline."""
    if kind_of(array.descr) == c.NDS_OPAQUE or not 0 < array.ndim < c.NDS_MAX_DIMS:
        return 0
    if axis is None:
        return (<uint64_t>1 << array.ndim) - 1
    if type(axis) is int and -array.ndim <= axis < array.ndim:
        return <uint64_t>1 << <int>(axis % array.ndim)
    return 0


def count_nonzero_shortcut(cnp.ndarray array not None, axis):
    """As `boolean_mask_shortcut`, for a count over all axes or one."""
    cdef uint64_t reduced = plainly_reduced(array, axis)
    if not reduced:
        return None
    counts = empty_reduced(array, reduced, False)
    count_nonzero(array, reduced, counts)
    return deliver(counts, None, True)


def arg_extremum(cnp.ndarray array not None, uint64_t reduced, bint maximum, bint skipnan,
                 cnp.ndarray out not None):
    """Returns whether some slice had nothing to choose from, and so got -1."""
    cdef c.nds_array source, target
    cdef c.nds_fault fault
    cdef c.nds_status status
    cdef c.nds_bool any_empty = False
    describe(array, &source)
    describe(out, &target)
    with nogil:
        status = c.nds_arg_extremum(&source, reduced, extremum_options(maximum, skipnan), &target,
                                    &any_empty, &fault)
    check(status, &fault)
    return any_empty


def arg_extremum_shortcut(cnp.ndarray array not None, axis, bint maximum):
    """As `count_nonzero_shortcut`, for a search in which NaN wins."""
    cdef uint64_t reduced = plainly_reduced(array, axis)
    if not reduced or not cnp.PyArray_SIZE(array):
        return None
    found = empty_reduced(array, reduced, False)
    arg_extremum(array, reduced, maximum, False, found)
    return deliver(found, None, True)


def extremum_coords_shortcut(cnp.ndarray array not None, bint maximum, delivery):
    """The same over all axes. `delivery` is the backend's `deliver`, for each coordinate."""
    position = arg_extremum_shortcut(array, None, maximum)
    if position is None:
        return None
    cdef int64_t left = position
    cdef list coords = [None] * array.ndim
    cdef int axis
    for axis in range(array.ndim - 1, -1, -1):
        own = allocate(0, NULL, INT64)
        (<int64_t *>cnp.PyArray_DATA(own))[0] = left % array.shape[axis]
        left //= array.shape[axis]
        coords[axis] = delivery(own, None, True)
    return tuple(coords)


cdef Hits adopt(c.nds_hits *made, int64_t size):
    cdef Hits hits = Hits.__new__(Hits)
    hits.hits, hits.size, hits.count = made, size, c.nds_hits_count(made)
    return hits


cpdef Hits find_hits(array, int64_t limit):
    """`array` may be Bits."""
    cdef c.nds_array source
    cdef c.nds_hits *made
    cdef c.nds_fault fault
    cdef c.nds_status status
    cdef Hits whole
    if type(array) is Bits:
        whole = (<Bits>array).in_c_order()
        if limit >= whole.count:
            return whole
        with nogil:
            status = c.nds_hits_first(whole.hits, limit, &made, &fault)
        check(status, &fault)
        return adopt(made, whole.size)
    describe(<cnp.ndarray?>array, &source)
    with nogil:
        status = c.nds_hits_find(&source, limit, &made, &fault)
    check(status, &fault)
    return adopt(made, cnp.PyArray_SIZE(<cnp.ndarray>array))
