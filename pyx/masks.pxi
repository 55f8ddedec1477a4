cimport cython
cimport numpy as cnp
from libc.float cimport DBL_MAX, FLT_MAX
from libc.stdint cimport INT64_MAX, int64_t, uint8_t, uint64_t

cimport headers as c

LESS, LESS_EQUAL, EQUAL = c.NDS_LESS, c.NDS_LESS_EQUAL, c.NDS_EQUAL
GREATER, GREATER_EQUAL, NOT_EQUAL = c.NDS_GREATER, c.NDS_GREATER_EQUAL, c.NDS_NOT_EQUAL
AND, OR, XOR = c.NDS_AND, c.NDS_OR, c.NDS_XOR

cdef object EXACT_IN_DOUBLE = 2**53
cdef cnp.dtype BOOL = cnp.PyArray_DescrFromType(cnp.NPY_BOOL)


@cython.final
cdef class Bits:
    """All the hits of a mask, standing in for a bool array of its shape.

    They are stored in the order in which their array lay in memory. If that is not C order, the
    first use that needs C order makes a transposed copy, which is kept.
    """

    cdef Hits stored
    cdef tuple strides  # of the stored bits, or None for C order
    cdef Hits transposed
    cdef readonly tuple shape
    cdef readonly int ndim

    cdef int describe(self, Hits hits, c.nds_array *out) except -1:
        """Describes `stored` or `transposed` as a bit array."""
        cdef int64_t dims[c.NDS_MAX_DIMS]
        cdef int ndim = read_shape(self.shape, dims)
        cdef c.nds_fault fault
        check(c.nds_hits_lay_out(hits.hits, ndim, dims, out, &fault), &fault)
        if hits is self.stored and self.strides is not None:
            read_shape(self.strides, out.strides)
        return 0

    cdef Hits in_c_order(self):
        cdef c.nds_array bits
        cdef c.nds_hits *made
        cdef c.nds_status status
        if self.strides is None:
            return self.stored
        with cython.critical_section(self):
            if self.transposed is None:
                self.describe(self.stored, &bits)
                with nogil:
                    status = c.nds_scan_bits(&bits, &made)
                if status != c.NDS_OK:
                    raise MemoryError
                # Another thread may have set it meanwhile, to an equal copy.
                self.transposed = adopt(made, self.stored.size)
            return self.transposed

    @property
    def size(self):
        return self.stored.size

    @property
    def count(self):
        return self.stored.count

    @property
    def dtype(self):
        return BOOL

    def reshape(self, tuple shape not None):
        return shaped(self.in_c_order(), shape)

    def __array__(self, dtype=None, copy=None):
        cdef cnp.ndarray out = empty(self.shape, BOOL)
        store(self.in_c_order(), False, out)
        return out

    def to_bytes(self):
        """In Arrow's order."""
        cdef cnp.ndarray out = empty(((self.stored.size + 7) // 8,), BOOL)
        store(self.in_c_order(), True, out)
        return out.tobytes()

    def combine(self, c.nds_logic logic, Bits other not None):
        cdef bint alike = self.strides == other.strides
        cdef Hits a = self.stored if alike else self.in_c_order()
        cdef Hits b = other.stored if alike else other.in_c_order()
        cdef c.nds_hits *made
        cdef c.nds_fault fault
        cdef c.nds_status status
        with nogil:
            status = c.nds_hits_combine(a.hits, logic, b.hits, &made, &fault)
        check(status, &fault)
        return shaped(adopt(made, a.size), self.shape, self.strides if alike else None)

    def invert(self):
        cdef c.nds_hits *made
        cdef c.nds_fault fault
        cdef c.nds_status status
        with nogil:
            status = c.nds_hits_invert(self.stored.hits, &made, &fault)
        check(status, &fault)
        return shaped(adopt(made, self.stored.size), self.shape, self.strides)


cdef Bits shaped(Hits hits, tuple shape, tuple strides=None):
    cdef Bits bits = Bits.__new__(Bits)
    bits.stored, bits.shape, bits.strides, bits.ndim = hits, shape, strides, len(shape)
    return bits


cdef tuple describe_in_memory_order(cnp.ndarray array, c.nds_array *out):
    """Returns the strides that the array's bits will have, or None for C order."""
    cdef int64_t strides[c.NDS_MAX_DIMS]
    describe(array, out)
    if array.ndim < 2 or not c.nds_permute_to_memory_order(out, strides):
        return None
    return tuple([strides[axis] for axis in range(array.ndim)])


cdef int store(Hits hits, bint packed, cnp.ndarray out) except -1:
    cdef void *data = cnp.PyArray_DATA(out)
    cdef c.nds_fault fault
    cdef c.nds_status status
    with nogil:
        status = c.nds_hits_store(hits.hits, hits.size, packed, data, &fault)
    return check(status, &fault)


def pack(array):
    """Where an array, or Bits, is nonzero."""
    cdef c.nds_array source
    cdef c.nds_hits *made
    cdef c.nds_fault fault
    cdef c.nds_status status
    if type(array) is Bits:
        return array
    cdef tuple strides = describe_in_memory_order(<cnp.ndarray?>array, &source)
    with nogil:
        status = c.nds_hits_find(&source, INT64_MAX, &made, &fault)
    check(status, &fault)
    return shaped(adopt(made, cnp.PyArray_SIZE(<cnp.ndarray>array)), array.shape, strides)


def compare(cnp.ndarray array not None, c.nds_comparison comparison, cnp.ndarray value not None):
    """`value` is one item of the array's dtype, in this machine's byte order."""
    return compare_with(array, comparison, cnp.PyArray_DATA(value))


def compare_shortcut(cnp.ndarray array not None, c.nds_comparison comparison, number):
    """As `boolean_mask_shortcut`, for a Python number that plainly converts to the dtype."""
    cdef c.nds_kind kind = kind_of(array.descr)
    cdef int bits = 8 * cnp.PyArray_ITEMSIZE(array)
    cdef int64_t integer, bound
    cdef double real = number if type(number) is float else 0
    cdef float single
    if kind == c.NDS_COMPLEX:
        return compare_complex(array, comparison, number)
    if type(number) is not float:
        if not isinstance(number, int) or not -EXACT_IN_DOUBLE <= number <= EXACT_IN_DOUBLE:
            return None
        real = integer = number
        if kind == c.NDS_INT or kind == c.NDS_UINT or kind == c.NDS_BOOL:
            bound = 2 if kind == c.NDS_BOOL else <int64_t>1 << min(bits - (kind == c.NDS_INT), 62)
            fits = (-bound if kind == c.NDS_INT else 0) <= integer < bound
            return compare_with(array, comparison, &integer) if fits else None  # little-endian
    if kind == c.NDS_FLOAT and bits == 32 and -FLT_MAX <= real <= FLT_MAX:
        single = <float>real
        return compare_with(array, comparison, &single)
    return compare_with(array, comparison, &real) if kind == c.NDS_FLOAT and bits == 64 else None


cdef Bits compare_complex(cnp.ndarray array, c.nds_comparison comparison, number):
    """Returns None but for equality with a Python number that stays finite in the dtype."""
    if comparison not in (c.NDS_EQUAL, c.NDS_NOT_EQUAL) or not cnp.PyArray_ISNOTSWAPPED(array):
        return None
    if type(number) not in (int, float, complex) or (
            type(number) is int and not -EXACT_IN_DOUBLE <= number <= EXACT_IN_DOUBLE):
        return None
    cdef bint is_single = cnp.PyArray_ITEMSIZE(array) == 8
    cdef double largest = FLT_MAX if is_single else DBL_MAX
    cdef double parts[2]
    cdef float singles[2]
    parts[0], parts[1] = number.real, number.imag
    if not (-largest <= parts[0] <= largest and -largest <= parts[1] <= largest):
        return None
    if not is_single:
        return compare_with(array, comparison, parts)
    singles[0], singles[1] = <float>parts[0], <float>parts[1]
    return compare_with(array, comparison, singles)


cdef Bits compare_with(cnp.ndarray array, c.nds_comparison comparison, const void *item):
    cdef c.nds_array source
    cdef c.nds_hits *made
    cdef c.nds_fault fault
    cdef c.nds_status status
    cdef tuple strides = describe_in_memory_order(array, &source)
    with nogil:
        if source.kind == c.NDS_COMPLEX and comparison in (c.NDS_EQUAL, c.NDS_NOT_EQUAL):
            status = c.nds_hits_equal_complex(&source, comparison == c.NDS_NOT_EQUAL, item, &made,
                                              &fault)
        else:
            status = c.nds_hits_compare(&source, comparison, item, &made, &fault)
    check(status, &fault)
    return shaped(adopt(made, cnp.PyArray_SIZE(array)), (<object>array).shape, strides)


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
    cdef c.nds_array mask
    cdef c.nds_fault fault
    cdef c.nds_status status
    bits.describe(bits.stored, &mask)
    with nogil:
        status = c.nds_count_bits(&mask, bits.stored.count, reduced, out, &fault)
    return check(status, &fault)


cdef int where_bits(Bits bits, const c.nds_array *x, const c.nds_array *y,
                    const c.nds_array *out) except -1:
    cdef c.nds_array mask
    cdef c.nds_fault fault
    cdef c.nds_status status
    cdef Hits hits = bits.stored
    bits.describe(hits, &mask)
    if bits.strides is not None and not c.nds_bits_follow(&mask, out):
        hits = bits.in_c_order()
        bits.describe(hits, &mask)
    with nogil:
        status = c.nds_where_bits(&mask, x, y, out, &fault)
    return check(status, &fault)
