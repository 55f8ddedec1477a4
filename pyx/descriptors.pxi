# What both extensions need to fill in an nds_array.

cimport numpy as cnp
from libc.stdint cimport int64_t

cimport headers as c

cnp.import_array()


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
    if number == cnp.NPY_VOID and (<object>dtype).names == ("ndsift:bfloat16",):  # see dtypes.py
        return c.NDS_BFLOAT
    return c.NDS_OPAQUE


cdef int read_shape(tuple shape, int64_t *out) except -1:
    """Returns the rank."""
    cdef int axis
    if len(shape) > c.NDS_MAX_DIMS:
        raise ValueError(f"a shape has at most {c.NDS_MAX_DIMS} dimensions, not {len(shape)}")
    for axis in range(len(shape)):
        out[axis] = shape[axis]
    return len(shape)


cdef void broadcast(c.nds_array *array, const c.nds_array *target) noexcept:
    cdef int axis, own
    for axis in range(target.ndim - 1, -1, -1):
        own = axis - (target.ndim - array.ndim)
        array.strides[axis] = array.strides[own] if own >= 0 and array.shape[own] != 1 else 0
        array.shape[axis] = target.shape[axis]
    array.ndim = target.ndim


cdef bint shows_an_order(int ndim, const int64_t *extents, const int64_t *strides,
                         tuple shape) except -1:
    """Whether an array has a real stride for each of the last axes of a result's `shape`."""
    cdef int axis, extra = len(shape) - ndim
    if extra < 0 or ndim < 2:
        return False
    for axis in range(ndim):
        if (extents[axis] == 1 or strides[axis] == 0) and shape[extra + axis] != 1:
            return False
    return True


cdef unsigned extremum_options(bint maximum, bint skipnan) noexcept nogil:
    return maximum * c.NDS_MAXIMUM | skipnan * c.NDS_SKIP_NAN
