# CPU tensors as NumPy arrays.

cimport numpy as cnp
from cpython.ref cimport Py_INCREF

cimport headers as c


cdef extern from "numpy/arrayobject.h":
    object PyArray_NewFromDescr(type subtype, cnp.dtype dtype, int ndim, const cnp.npy_intp *shape,
                                const cnp.npy_intp *strides, void *data, int flags, void *parent)


cdef array_over(tensor, cnp.dtype dtype, DLDevice *device):
    """An array over a tensor's memory, or None as for `describe_tensor`.

    Unlike `Tensor.numpy`, this leaves the storage resizable, so the array must not outlive a call.
    """
    cdef c.nds_array view
    storage = describe_tensor(tensor, dtype, &view, device)
    if storage is None:
        return None
    cdef int axis
    for axis in range(view.ndim):
        if view.shape[axis] == 0:
            return allocate(view.ndim, view.shape, dtype)
    Py_INCREF(dtype)  # the array takes this reference
    array = PyArray_NewFromDescr(cnp.ndarray, dtype, view.ndim, <cnp.npy_intp *>view.shape,
                                 <cnp.npy_intp *>view.strides, view.data, cnp.NPY_ARRAY_WRITEABLE,
                                 NULL)
    cnp.set_array_base(array, storage)
    return array


def view_of_tensor(tensor, cnp.dtype dtype not None):
    cdef DLDevice device
    return array_over(tensor, dtype, &device)
