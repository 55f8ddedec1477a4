# What the torch path needs of C.

cimport numpy as cnp
from cpython.ref cimport Py_INCREF
from libc.stdint cimport int64_t, uintptr_t

cimport headers as c


cdef extern from "numpy/arrayobject.h":
    object PyArray_NewFromDescr(type subtype, cnp.dtype dtype, int ndim, const cnp.npy_intp *shape,
                                const cnp.npy_intp *strides, void *data, int flags, void *parent)


def view_of_tensor(tensor, cnp.dtype dtype not None):
    """An array over a CPU tensor's memory, or None if its storage does not hold all its items.

    Unlike `Tensor.numpy`, this leaves the storage resizable, so the array must not outlive a call.
    """
    cdef int64_t shape[c.NDS_MAX_DIMS]
    cdef int64_t strides[c.NDS_MAX_DIMS]
    cdef int axis, ndim = read_shape(tuple(tensor.shape), shape)
    cdef int64_t width = dtype.itemsize, reach = width
    read_shape(tensor.stride(), strides)
    for axis in range(ndim):
        if shape[axis] == 0:
            return allocate(ndim, shape, dtype)
        strides[axis] *= width
        reach += (shape[axis] - 1) * strides[axis]
    storage = tensor.untyped_storage()
    cdef uintptr_t start = storage.data_ptr(), first = tensor.data_ptr()
    if start == 0 or first < start or first - start + reach > <uintptr_t>storage.nbytes():
        return None
    Py_INCREF(dtype)  # the array takes this reference
    array = PyArray_NewFromDescr(cnp.ndarray, dtype, ndim, <cnp.npy_intp *>shape,
                                 <cnp.npy_intp *>strides, <void *>first, cnp.NPY_ARRAY_WRITEABLE,
                                 NULL)
    cnp.set_array_base(array, storage)
    return array
