# Typed memoryviews carry arrays whose type and rank a kernel fixes. They refuse datetime64,
# bfloat16, byte-swapped data and more than 8 dimensions, so other arrays cross as an nds_array.

cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t

cimport ndsift_h as c

cnp.import_array()


cdef extern from "numpy/arrayobject.h":
    bint PyDataType_REFCHK(cnp.dtype dtype)


ctypedef fused index_t:
    int32_t
    int64_t


cdef c.nds_kind kind_of(cnp.dtype dtype):
    cdef int number = dtype.type_num
    if number == cnp.NPY_BOOL:
        return c.NDS_BOOL
    if cnp.PyTypeNum_ISINTEGER(number):
        return c.NDS_UINT if cnp.PyTypeNum_ISUNSIGNED(number) else c.NDS_INT
    if number in (cnp.NPY_FLOAT16, cnp.NPY_FLOAT, cnp.NPY_DOUBLE):
        return c.NDS_FLOAT
    if number in (cnp.NPY_CFLOAT, cnp.NPY_CDOUBLE):
        return c.NDS_COMPLEX
    if number in (cnp.NPY_DATETIME, cnp.NPY_TIMEDELTA):
        return c.NDS_TIME
    if cnp.PyTypeNum_ISUSERDEF(number) and (<object>dtype).type.__name__ == "bfloat16":
        return c.NDS_BFLOAT
    if number == cnp.NPY_VOID and (<object>dtype).names == ("ndsift:bfloat16",):  # see _dtypes.py
        return c.NDS_BFLOAT
    return c.NDS_OPAQUE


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


cdef int describe_as(cnp.ndarray array, const c.nds_array *target, c.nds_array *out) except -1:
    """Describes `array` broadcast to the shape of `target`."""
    describe(array, out)
    cdef int axis, own
    for axis in range(target.ndim - 1, -1, -1):
        own = axis - (target.ndim - array.ndim)
        out.strides[axis] = array.strides[own] if own >= 0 and array.shape[own] != 1 else 0
        out.shape[axis] = target.shape[axis]
    out.ndim = target.ndim
    return 0


cdef int read_shape(tuple shape, int64_t *out) except -1:
    """Returns the rank."""
    cdef int axis
    if len(shape) > c.NDS_MAX_DIMS:
        raise ValueError(f"a shape has at most {c.NDS_MAX_DIMS} dimensions, not {len(shape)}")
    for axis in range(len(shape)):
        out[axis] = shape[axis]
    return len(shape)


cdef cnp.ndarray allocate(int ndim, const int64_t *shape, cnp.dtype dtype):
    cdef cnp.npy_intp dims[c.NDS_MAX_DIMS]
    cdef int axis
    for axis in range(ndim):
        dims[axis] = shape[axis]
    return cnp.PyArray_EMPTY(ndim, dims, dtype.type_num, 0)
