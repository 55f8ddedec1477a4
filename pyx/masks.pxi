cimport cython
cimport numpy as cnp
from libc.stdint cimport INT64_MAX, int64_t, uint8_t, uint64_t

cimport headers as c

LESS, LESS_EQUAL, EQUAL = c.NDS_LESS, c.NDS_LESS_EQUAL, c.NDS_EQUAL
GREATER, GREATER_EQUAL, NOT_EQUAL = c.NDS_GREATER, c.NDS_GREATER_EQUAL, c.NDS_NOT_EQUAL
AND, OR, XOR = c.NDS_AND, c.NDS_OR, c.NDS_XOR

cdef cnp.dtype BOOL = cnp.PyArray_DescrFromType(cnp.NPY_BOOL)


@cython.final
cdef class Bits:
    """All the hits of a mask, standing in for a bool array of its shape."""

    cdef readonly Hits hits
    cdef readonly tuple shape
    cdef readonly int ndim

    @property
    def size(self):
        return self.hits.size

    @property
    def dtype(self):
        return BOOL

    def reshape(self, tuple shape not None):
        return shaped(self.hits, shape)

    def __array__(self, dtype=None, copy=None):
        cdef cnp.ndarray out = empty(self.shape, BOOL)
        store(self.hits, False, out)
        return out

    def to_bytes(self):
        """In Arrow's order."""
        cdef cnp.ndarray out = empty(((self.hits.size + 7) // 8,), BOOL)
        store(self.hits, True, out)
        return out.tobytes()

    def combine(self, c.nds_logic logic, Bits other not None):
        cdef c.nds_hits *made
        cdef c.nds_fault fault
        cdef c.nds_status status
        with nogil:
            status = c.nds_hits_combine(self.hits.hits, logic, other.hits.hits, &made, &fault)
        check(status, &fault)
        return shaped(adopt(made, self.hits.size), self.shape)

    def invert(self):
        cdef c.nds_hits *made
        cdef c.nds_fault fault
        cdef c.nds_status status
        with nogil:
            status = c.nds_hits_invert(self.hits.hits, &made, &fault)
        check(status, &fault)
        return shaped(adopt(made, self.hits.size), self.shape)


cdef Bits shaped(Hits hits, tuple shape):
    cdef Bits bits = Bits.__new__(Bits)
    bits.hits, bits.shape, bits.ndim = hits, shape, len(shape)
    return bits


cdef int store(Hits hits, bint packed, cnp.ndarray out) except -1:
    cdef void *data = cnp.PyArray_DATA(out)
    cdef c.nds_fault fault
    cdef c.nds_status status
    with nogil:
        status = c.nds_hits_store(hits.hits, hits.size, packed, data, &fault)
    return check(status, &fault)


def pack(array):
    """Where an array, or Bits, is nonzero."""
    return shaped(find_hits(array, INT64_MAX), array.shape)


def compare(cnp.ndarray array not None, c.nds_comparison comparison, cnp.ndarray value not None):
    """`value` is one item of the array's dtype, in this machine's byte order."""
    cdef const void *item = cnp.PyArray_DATA(value)
    cdef c.nds_array source
    cdef c.nds_hits *made
    cdef c.nds_fault fault
    cdef c.nds_status status
    describe(array, &source)
    with nogil:
        status = c.nds_hits_compare(&source, comparison, item, &made, &fault)
    check(status, &fault)
    return shaped(adopt(made, cnp.PyArray_SIZE(array)), (<object>array).shape)


cdef Hits copy_bits(const void *bits, int64_t offset, int64_t size):
    cdef c.nds_hits *made
    cdef c.nds_fault fault
    cdef c.nds_status status
    with nogil:
        status = c.nds_hits_from_bits(bits, offset, size, &made, &fault)
    check(status, &fault)
    return adopt(made, size)


def bits_from_bytes(const uint8_t[::1] data not None, tuple shape not None):
    cdef int64_t dims[c.NDS_MAX_DIMS]
    cdef int ndim = read_shape(shape, dims)
    cdef int64_t size = c.nds_shape_size(ndim, dims) if c.nds_is_shape(ndim, dims) else -1
    if size < 0 or data.shape[0] != c.nds_ceil_div(size, 8):
        raise ValueError(f"{data.shape[0]} bytes are not the bits of a mask of shape {shape}")
    return shaped(copy_bits(&data[0], 0, size), shape)


include "arrow.pxi"


cdef int count_bits(Bits bits, uint64_t reduced, const c.nds_array *out) except -1:
    cdef int64_t dims[c.NDS_MAX_DIMS]
    cdef int ndim = read_shape(bits.shape, dims)
    cdef c.nds_fault fault
    cdef c.nds_status status
    with nogil:
        status = c.nds_hits_count_along(bits.hits.hits, ndim, dims, reduced, out, &fault)
    return check(status, &fault)


cdef int where_bits(Bits bits, const c.nds_array *x, const c.nds_array *y,
                    const c.nds_array *out) except -1:
    cdef int64_t dims[c.NDS_MAX_DIMS]
    cdef int ndim = read_shape(bits.shape, dims)
    cdef c.nds_fault fault
    cdef c.nds_status status
    with nogil:
        status = c.nds_hits_where(bits.hits.hits, ndim, dims, x, y, out, &fault)
    return check(status, &fault)
