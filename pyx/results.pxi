# The one place where results are allocated.

cimport numpy as cnp
from libc.stdint cimport int64_t, uint64_t
from libc.stdlib cimport llabs

cimport headers as c

cdef cnp.dtype INT64 = cnp.PyArray_DescrFromType(cnp.NPY_INT64)


cdef cnp.ndarray allocate(int ndim, const int64_t *shape, cnp.dtype dtype, list strides=None):
    cdef int axis
    cdef double size = dtype.itemsize
    for axis in range(ndim):
        size *= shape[axis]
    if size >= c.NDS_SMALLEST_POOLED:
        check_memory(size)
        return pooled(cnp.ndarray, [shape[axis] for axis in range(ndim)], dtype, None, 0, strides)
    # A type number is the quicker way, where it says all about the dtype.
    if strides is None and (dtype is INT64 or cnp.PyTypeNum_ISNUMBER(dtype.type_num)
                            and dtype is cnp.PyArray_DescrFromType(dtype.type_num)):
        return cnp.PyArray_EMPTY(ndim, <cnp.npy_intp *>shape, dtype.type_num, 0)
    return cnp.ndarray([shape[axis] for axis in range(ndim)], dtype, None, 0, strides)


cdef int reduce_axes(int ndim, const int64_t *shape, uint64_t reduced, bint keepdims,
                     int64_t *out) noexcept:
    """Writes a shape with one place for each slice over the reduced axes, and returns its rank."""
    cdef int axis, count = 0
    for axis in range(ndim):
        out[count] = 1 if reduced >> axis & 1 else shape[axis]
        count += keepdims or not reduced >> axis & 1
    return count


def bits_of(tuple axes, int ndim):
    """A bit for each of the axes, as the kernels take them. None stands for all."""
    cdef uint64_t bits = 0
    cdef int axis
    for axis in range(ndim if axes is None else len(axes)):
        bits |= <uint64_t>1 << (axis if axes is None else <int>axes[axis])
    return bits


cpdef empty_reduced(operand, uint64_t reduced, bint keepdims):
    cdef int64_t dims[c.NDS_MAX_DIMS]
    cdef const int64_t *shape = dims
    cdef int ndim
    if type(operand) is Bits:
        ndim = read_shape(operand.shape, dims)
    else:
        ndim, shape = (<cnp.ndarray?>operand).ndim, <int64_t *>(<cnp.ndarray>operand).shape
    ndim = reduce_axes(ndim, shape, reduced, keepdims, dims)
    return allocate(ndim, dims, INT64)


def empty(tuple shape not None, cnp.dtype dtype not None, *models):
    """An array whose axes lie in memory as the models' do, so that no kernel need transpose.

    It is in C order if any model is, or if all are broadcast.
    """
    cdef int64_t dims[c.NDS_MAX_DIMS]
    cdef int ndim = read_shape(shape, dims)
    cdef cnp.ndarray own, model = None
    for each in models if len(shape) > 1 else ():
        if type(each) is Bits:
            continue
        own = <cnp.ndarray?>each
        if shows_an_order(own.ndim, <int64_t *>own.shape, <int64_t *>own.strides, shape):
            if cnp.PyArray_IS_C_CONTIGUOUS(own):
                return allocate(ndim, dims, dtype)
            model = each if model is None else model
    if model is None or 0 in shape:
        return allocate(ndim, dims, dtype)

    # An axis steps over all those that lie inside it.
    cdef int axis, other, extra = len(shape) - model.ndim
    cdef int64_t spacing[c.NDS_MAX_DIMS]
    for axis in range(len(shape)):
        spacing[axis] = llabs(model.strides[axis - extra]) if axis >= extra else 2**63 - 1
    strides = [dtype.itemsize] * len(shape)
    for axis in range(len(shape)):
        for other in range(len(shape)):
            if spacing[other] < spacing[axis] or spacing[other] == spacing[axis] and other > axis:
                strides[axis] *= shape[other]
    return allocate(ndim, dims, dtype, strides)


cdef copy_fields(cnp.ndarray out, cnp.ndarray filled):
    """NumPy may copy whole records, and so overwrite the fields that a view leaves out."""
    if out.dtype.names is None:
        out[...] = filled
    else:
        for name in out.dtype.names:
            copy_fields(out.view(type=cnp.ndarray)[name], filled[name])


cpdef deliver(cnp.ndarray filled, out=None, bint scalar=False):
    if out is None:
        return cnp.PyArray_ToScalar(filled.data, filled) if scalar and not filled.ndim else filled
    if filled is not out and cnp.PyArray_BASE(filled) == NULL:  # a temporary, not a view of `out`
        copy_fields(out, filled)
    return out


def per_axis(block):
    """Split a block of coordinates, of any library, into one array per axis."""
    cdef Py_ssize_t axis
    if type(block) is tuple:
        return block
    if type(block) is not cnp.ndarray and hasattr(block, "unbind"):  # torch's quicker way
        return block.unbind()
    # Iterating over an array would end with a costly IndexError.
    return tuple([block[axis] for axis in range(len(block))])
