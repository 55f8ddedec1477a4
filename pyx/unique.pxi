cimport numpy as cnp
from libc.stdint cimport int64_t

cimport headers as c


cdef inline int64_t *integers_or_null(cnp.ndarray array) noexcept:
    return NULL if array is None else <int64_t *>array.data


def unique(cnp.ndarray items not None, bint wants_index, bint wants_inverse, bint wants_counts,
           bint equal_nan, bint is_sorted):
    """The distinct items or rows, their index, the inverse and the counts. One that is not wanted
    is None."""
    cdef c.nds_array source
    cdef c.nds_fault fault
    cdef c.nds_status status
    cdef c.nds_unique *found
    cdef int64_t shape[2]
    cdef unsigned options = (
        wants_index * c.NDS_UNIQUE_INDEX | wants_inverse * c.NDS_UNIQUE_INVERSE
        | wants_counts * c.NDS_UNIQUE_COUNTS | (not equal_nan) * c.NDS_UNIQUE_NANS_DIFFER
        | (not is_sorted) * c.NDS_UNIQUE_UNSORTED
    )
    describe(items, &source)
    # The inverse comes first, so that no work is done if it is too large for memory.
    cdef cnp.ndarray inverse = allocate(1, source.shape, INT64) if wants_inverse else None
    cdef cnp.ndarray values, index, counts
    with nogil:
        status = c.nds_unique_find(&source, options, &found, &fault)
    check(status, &fault)
    try:
        shape[0], shape[1] = c.nds_unique_count(found), source.shape[source.ndim - 1]
        values = allocate(source.ndim, shape, items.descr)
        index = allocate(1, shape, INT64) if wants_index else None
        counts = allocate(1, shape, INT64) if wants_counts else None
        write_unique(found, values.data, integers_or_null(index), integers_or_null(inverse),
                     integers_or_null(counts))
    finally:
        c.nds_unique_free(found)
    return values, index, inverse, counts


cdef int write_unique(c.nds_unique *found, char *values, int64_t *index, int64_t *inverse,
                      int64_t *counts) except -1:
    cdef c.nds_fault fault
    cdef c.nds_status status
    with nogil:
        status = c.nds_unique_write(found, values, index, inverse, counts, &fault)
    return check(status, &fault)
