# Flat indices to coordinates on a GPU, and back.

from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.stdint cimport int64_t

cimport headers as c


def unravel_index(Call call not None, View indices not None, tuple shape not None,
                  bint fortran_order, View out not None, bint trusted=False):
    cdef c.nds_mode mode = c.NDS_CLIP if trusted else c.NDS_STRICT
    cdef int64_t dims[c.NDS_MAX_DIMS]
    cdef int ndim = read_shape(shape, dims)
    indices = on_device(indices)
    with nogil:
        status = c.nds_cuda_unravel_index(&call.state, &indices.array, mode, ndim, dims,
                                          fortran_order, &out.array)
    call.finish(status)


def ravel_multi_index(Call call not None, list coords not None, tuple shape not None,
                      list modes not None, bint fortran_order, View out not None):
    cdef int64_t dims[c.NDS_MAX_DIMS]
    cdef c.nds_mode c_modes[c.NDS_MAX_DIMS]
    cdef int axis, ndim = read_shape(shape, dims)
    coords = [on_device(each) for each in coords]
    cdef c.nds_array *sources = <c.nds_array *>PyMem_Malloc(ndim * sizeof(c.nds_array))
    if sources == NULL:
        raise MemoryError
    try:
        for axis in range(ndim):
            describe(coords[axis], &sources[axis], &out.array)
            c_modes[axis] = modes[axis]
        with nogil:
            status = c.nds_cuda_ravel_multi_index(&call.state, sources, ndim, dims, c_modes,
                                                  fortran_order, &out.array)
    finally:
        PyMem_Free(sources)
    call.finish(status)
