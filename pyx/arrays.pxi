# Typed memoryviews carry arrays whose type and rank a kernel fixes. They refuse datetime64,
# bfloat16, byte-swapped data and more than 8 dimensions, so other arrays cross as an nds_array.

cimport numpy as cnp
from cpython.ref cimport Py_INCREF
from libc.stdint cimport int32_t, int64_t

cimport headers as c


cdef extern from "numpy/arrayobject.h":
    bint PyDataType_REFCHK(cnp.dtype dtype)
    void *PyArray_HANDLER(cnp.ndarray array)
    object PyArray_NewFromDescr(type subtype, cnp.dtype dtype, int ndim, const cnp.npy_intp *shape,
                                const cnp.npy_intp *strides, void *data, int flags, void *parent)


ctypedef fused index_t:
    int32_t
    int64_t


def is_comparable(cnp.ndarray array not None):
    """Whether the kernels can tell this array's values apart, and not only move them."""
    return kind_of(array.descr) != c.NDS_OPAQUE


def is_ordered(cnp.ndarray array not None):
    """Whether the kernels can find this array's extremes."""
    return kind_of(array.descr) not in (c.NDS_OPAQUE, c.NDS_COMPLEX)


cdef int describe(cnp.ndarray array, c.nds_array *out) except -1:
    cdef cnp.dtype dtype = array.descr
    if PyDataType_REFCHK(dtype):
        raise TypeError(f"items of dtype {dtype} own memory and cannot be moved as bytes")
    out.data = cnp.PyArray_BYTES(array)
    out.kind = kind_of(dtype)
    out.swapped = not cnp.PyArray_ISNOTSWAPPED(array)
    out.itemsize = cnp.PyArray_ITEMSIZE(array)
    out.ndim = array.ndim
    cdef int axis
    for axis in range(out.ndim):
        out.shape[axis] = array.shape[axis]
        out.strides[axis] = array.strides[axis]
    return 0


cdef inline const c.nds_array *described_or_null(cnp.ndarray array, c.nds_array *out) except? NULL:
    if array is None:
        return NULL
    describe(array, out)
    return out


cdef int describe_as(cnp.ndarray array, const c.nds_array *target, c.nds_array *out) except -1:
    """Describes `array` broadcast to the shape of `target`."""
    describe(array, out)
    broadcast(out, target)
    return 0


def broadcast_to(cnp.ndarray array not None, tuple shape not None):
    """`numpy.broadcast_to` in a tenth of the time, for a shape that is known to suit."""
    cdef c.nds_array view, target
    target.ndim = read_shape(shape, target.shape)
    describe_as(array, &target, &view)
    Py_INCREF(array.descr)  # the result takes this reference
    result = PyArray_NewFromDescr(cnp.ndarray, array.descr, view.ndim, <cnp.npy_intp *>view.shape,
                                  <cnp.npy_intp *>view.strides, view.data, 0, NULL)
    cnp.set_array_base(result, array)
    return result


cdef (char *, char *) bounds_of(cnp.ndarray array) noexcept:
    """The first byte of its items, and the one after the last."""
    cdef char *low = array.data
    cdef char *high = low + cnp.PyArray_ITEMSIZE(array)
    cdef int axis
    for axis in range(array.ndim):
        low += min(array.strides[axis] * (array.shape[axis] - 1), 0)
        high += max(array.strides[axis] * (array.shape[axis] - 1), 0)
    return low, high


def may_overlap(cnp.ndarray a not None, cnp.ndarray b not None):
    """Whether their bounds meet: `numpy.may_share_memory`, in a tenth of the time."""
    cdef (char *, char *) own = bounds_of(a), other = bounds_of(b)
    return own[0] < other[1] and other[0] < own[1]


def same_view(cnp.ndarray a not None, cnp.ndarray b not None):
    """Whether two arrays are the same items in the same order."""
    cdef object x = a, y = b
    return a.data == b.data and (x.shape, x.strides, x.dtype) == (y.shape, y.strides, y.dtype)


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


cpdef list own_bytes(cnp.ndarray array):
    """The runs of bytes in an item that a write may change, or None if it may change them all.

    A view such as table[["a", "c"]] has other fields in its gaps. Gaps that the dtype of the
    memory's owner has too are only padding.
    """
    if not cnp.PyDataType_HASFIELDS(array.descr):
        return None
    cdef cnp.ndarray owner = private_owner(array)
    if owner is not None and owner.descr == array.descr:
        return None
    runs = byte_ranges(array.descr, 0)
    return None if runs == [(0, array.itemsize)] else runs


cdef class ArrayReader:
    """The base of the CPU backend, whose `read` is compiled since every operand goes through it."""

    def read(self, value, name, role=None, /):
        return self.read_array(value, name, role)

    cdef read_array(self, value, name, role):
        cdef Py_UCS4 code
        if type(value) is cnp.ndarray:
            code = <unsigned char>(<cnp.ndarray>value).descr.type
            if role is None or code in <str?>role.ready:
                return value
        return self.convert(value, name) if role is None else self.convert(value, name, role)
