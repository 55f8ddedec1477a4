# Allocating results.

cimport numpy as cnp
from libc.stdint cimport int64_t, uint64_t
from libc.stdlib cimport llabs

cimport headers as c


cdef cnp.ndarray allocate(int ndim, const int64_t *shape, cnp.dtype dtype):
    cdef cnp.npy_intp dims[c.NDS_MAX_DIMS]
    cdef int axis
    for axis in range(ndim):
        dims[axis] = shape[axis]
    return cnp.PyArray_EMPTY(ndim, dims, dtype.type_num, 0)


cpdef cnp.ndarray allocate_reduced(cnp.ndarray array, uint64_t reduced, bint keepdims):
    """An int64 array with one place for each slice over the reduced axes."""
    cdef cnp.npy_intp shape[c.NDS_MAX_DIMS]
    cdef int axis, ndim = 0
    for axis in range(array.ndim):
        shape[ndim] = 1 if reduced >> axis & 1 else array.shape[axis]
        ndim += keepdims or not reduced >> axis & 1
    return cnp.PyArray_EMPTY(ndim, shape, cnp.NPY_INT64, 0)


cdef bint shows_an_order(cnp.ndarray model, tuple shape) except -1:
    """Whether `model` has a real stride for each of the last axes of `shape`."""
    cdef int axis, extra = len(shape) - model.ndim
    if extra < 0 or model.ndim < 2:
        return False
    for axis in range(model.ndim):
        if (model.shape[axis] == 1 or model.strides[axis] == 0) and shape[extra + axis] != 1:
            return False
    return True


def allocate_like(tuple shape not None, dtype, *models):
    """An array whose axes lie in memory as the models' do, so that no kernel need transpose.

    It is in C order if any model is, or if all are broadcast.
    """
    cdef cnp.ndarray each, model = None
    for each in models if len(shape) > 1 else ():
        if shows_an_order(each, shape):
            if cnp.PyArray_IS_C_CONTIGUOUS(each):
                return cnp.ndarray(shape, dtype)
            model = each if model is None else model
    if model is None or 0 in shape:
        return cnp.ndarray(shape, dtype)

    # An axis steps over all those that lie inside it.
    cdef int axis, other, extra = len(shape) - model.ndim
    cdef int64_t spacing[c.NDS_MAX_DIMS]
    read_shape(shape, spacing)  # refuses too many dimensions
    for axis in range(len(shape)):
        spacing[axis] = llabs(model.strides[axis - extra]) if axis >= extra else 2**63 - 1
    strides = [dtype.itemsize] * len(shape)
    for axis in range(len(shape)):
        for other in range(len(shape)):
            if spacing[other] < spacing[axis] or spacing[other] == spacing[axis] and other > axis:
                strides[axis] *= shape[other]
    return cnp.ndarray(shape, dtype, None, 0, strides)


def rows(block):
    """Split a block of coordinates, of any library, into one array per dimension."""
    cdef Py_ssize_t row
    # Iterating over an array would end with a costly IndexError.
    return tuple([block[row] for row in range(len(block))])
