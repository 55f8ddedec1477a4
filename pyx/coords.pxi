cimport numpy as cnp
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.stdint cimport int64_t

cimport headers as c


def unravel_index(cnp.ndarray indices not None, tuple shape not None, bint fortran_order,
                  cnp.ndarray out not None, bint trusted=False):
    """`trusted` indices spare a GPU its wait for a fault. Here the check is free."""
    cdef c.nds_array source, target
    cdef int64_t dims[c.NDS_MAX_DIMS]
    cdef int ndim = read_shape(shape, dims)
    cdef c.nds_fault fault
    cdef c.nds_status status
    describe(indices, &source)
    describe(out, &target)
    with nogil:
        status = c.nds_unravel_index(&source, ndim, dims, fortran_order, &target, &fault)
    check(status, &fault)


def ravel_multi_index(list coords not None, tuple shape not None, list modes not None,
                      bint fortran_order, cnp.ndarray out not None):
    cdef c.nds_array target
    cdef int64_t dims[c.NDS_MAX_DIMS]
    cdef c.nds_mode c_modes[c.NDS_MAX_DIMS]
    cdef int axis, ndim = read_shape(shape, dims)
    cdef c.nds_fault fault
    cdef c.nds_status status
    describe(out, &target)
    cdef c.nds_array *sources = <c.nds_array *>PyMem_Malloc(ndim * sizeof(c.nds_array))
    if sources == NULL:
        raise MemoryError
    try:
        for axis in range(ndim):
            describe_as(coords[axis], &target, &sources[axis])
            c_modes[axis] = modes[axis]
        with nogil:
            status = c.nds_ravel_multi_index(sources, ndim, dims, c_modes, fortran_order, &target,
                                             &fault)
    finally:
        PyMem_Free(sources)
    check(status, &fault)
