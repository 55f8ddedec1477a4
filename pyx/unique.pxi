cimport numpy as cnp
from libc.stdint cimport int64_t

cimport headers as c


cdef inline void *data_or_null(cnp.ndarray array) noexcept:
    return NULL if array is None else array.data


def unique(cnp.ndarray items not None, bint wants_index, bint wants_inverse, bint wants_counts,
           bint equal_nan, bint is_sorted, cnp.dtype dtype not None=INT64, bint flat=False):
    """The distinct slices along axis 0, or items if `flat`. Then their index and the inverse, as
    `dtype`, and the counts. One that is not wanted is None."""
    cdef c.nds_array source
    cdef c.nds_fault fault
    cdef c.nds_status status
    cdef c.nds_unique *found
    cdef int64_t shape[c.NDS_MAX_DIMS]
    cdef unsigned options = (
        wants_index * c.NDS_UNIQUE_INDEX | wants_inverse * c.NDS_UNIQUE_INVERSE
        | wants_counts * c.NDS_UNIQUE_COUNTS | (not equal_nan) * c.NDS_UNIQUE_NANS_DIFFER
        | (not is_sorted) * c.NDS_UNIQUE_UNSORTED | flat * c.NDS_UNIQUE_FLAT
    )
    describe(items, &source)
    cdef int ndim = 1 if flat else read_shape((<object>items).shape, shape)
    if flat:
        shape[0] = cnp.PyArray_SIZE(items)
    # The inverse comes first, so that no work is done if it is too large for memory.
    cdef cnp.ndarray inverse = allocate(1, shape, dtype) if wants_inverse else None
    cdef cnp.ndarray values, index, counts
    with nogil:
        status = c.nds_unique_find(&source, options, &found, &fault)
    check(status, &fault)
    try:
        shape[0] = c.nds_unique_count(found)
        values = allocate(ndim, shape, items.descr)
        index = allocate(1, shape, dtype) if wants_index else None
        counts = allocate(1, shape, INT64) if wants_counts else None
        write_unique(found, values.data, data_or_null(index), data_or_null(inverse),
                     dtype.itemsize, <int64_t *>data_or_null(counts))
    finally:
        c.nds_unique_free(found)
    return values, index, inverse, counts


cdef int write_unique(c.nds_unique *found, char *values, void *index, void *inverse, int64_t width,
                      int64_t *counts) except -1:
    cdef c.nds_fault fault
    cdef c.nds_status status
    with nogil:
        status = c.nds_unique_write_as(found, values, index, inverse, width, counts, &fault)
    return check(status, &fault)
