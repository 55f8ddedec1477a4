# Copies and casts on a GPU, and between it and the host.

cimport numpy as cnp
from libc.stdint cimport int64_t

cimport headers as c


cpdef copy(Call call, View source, View target):
    """`source` broadcasts to `target`. They have one dtype, and do not overlap."""
    cdef c.nds_array items
    describe(source, &items, &target.array)
    with nogil:
        status = c.nds_cuda_copy(&call.state, &items, source.on_host, &target.array)
    call.finish(status)


cpdef View cast(Call call, View source, cnp.dtype dtype, bint checked=False):
    """A contiguous copy. If `checked`, it is None where more than rounding changed a value."""
    cdef View result = call.empty(source.shape, dtype)
    cdef c.nds_bool all_fit = True
    if dtype == source.dtype:
        copy(call, source, result)
        return result
    source = on_device(source)
    with nogil:
        status = c.nds_cuda_cast(&call.state, &source.array, &result.array,
                                 &all_fit if checked else NULL)
    call.finish(status)
    return result if all_fit else None


def upload(Call call not None, cnp.ndarray array not None):
    """One item stays on the host, so that a kernel can take it among its parameters."""
    cdef View view
    array = cnp.PyArray_NewCopy(array, cnp.NPY_CORDER)
    if array.ndim:
        view = call.empty((<object>array).shape, array.descr)
        transfer(call, view.array.data, array.data, view.size * view.array.itemsize, False)
        return view
    view = View.__new__(View)
    view.array.data, view.array.ndim, view.on_host = array.data, 0, True
    return view.described(call, array, array.descr)


cpdef download(View view):
    if view.on_host:
        return view.owner.reshape(view.shape)
    cdef cnp.ndarray array = cnp.ndarray(view.shape, view.dtype)
    view = view if view.is_contiguous() else cast(view.call, view, view.dtype)
    transfer(view.call, array.data, view.array.data, view.size * view.array.itemsize, True)
    return array


cdef int transfer(Call call, char *to, const char *source, int64_t size, bint to_host) except -1:
    with nogil:
        status = c.nds_cuda_transfer(&call.state, to, source, size, to_host)
    return call.finish(status)
