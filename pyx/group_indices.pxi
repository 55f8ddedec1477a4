cimport numpy as cnp
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.stdint cimport int64_t

cimport headers as c


def group_positions(list keys not None, tuple groups not None, int64_t[::1] offsets not None,
                    cnp.ndarray positions not None, ignore=None):
    """`keys` has an array for each entry of `groups`, and all have one shape."""
    cdef int64_t bounds[c.NDS_MAX_DIMS]
    cdef int axis, count = read_shape(groups, bounds)
    cdef int64_t storage, width = cnp.PyArray_ITEMSIZE(positions)
    cdef const int64_t *left_out = NULL
    cdef c.nds_fault fault
    cdef c.nds_status status
    cdef c.nds_array *coordinates = <c.nds_array *>PyMem_Malloc(count * sizeof(c.nds_array))
    if coordinates == NULL:
        raise MemoryError
    try:
        for axis in range(count):
            describe(<cnp.ndarray?>keys[axis], &coordinates[axis])
            if left_out == NULL:
                left_out = ignored_key(ignore, keys[axis], &storage)
        with nogil:
            status = c.nds_group_positions(coordinates, count, bounds, left_out, &offsets[0],
                                           positions.data, width, &fault)
    finally:
        PyMem_Free(coordinates)
    check(status, &fault)
