cimport numpy as cnp
from libc.stdint cimport int64_t

cimport headers as c


def group_positions(list keys not None, tuple groups not None, int64_t[::1] offsets not None,
                    cnp.ndarray positions not None, ignore=None):
    """`keys` has an array for each entry of `groups`, and the others broadcast to the first."""
    cdef int64_t bounds[c.NDS_MAX_DIMS]
    cdef int64_t width = cnp.PyArray_ITEMSIZE(positions)
    cdef Coordinates given = coordinates_of(keys, ignore)
    cdef int count = read_shape(groups, bounds)
    cdef c.nds_fault fault
    cdef c.nds_status status
    with nogil:
        status = c.nds_group_positions(given.arrays, count, bounds, given.ignore, given.exempt,
                                       &offsets[0], positions.data, width, &fault)
    check(status, &fault)
