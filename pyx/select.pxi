cimport numpy as cnp

cimport ndsift_h as c


def boolean_mask(cnp.ndarray array not None, int first_axis, int axis_count, Hits hits not None,
                 cnp.ndarray out not None):
    cdef c.nds_array source, target
    describe(array, &source)
    describe(out, &target)
    with nogil:
        c.nds_boolean_mask(&source, c.nds_axes(first_axis, axis_count), hits.hits, &target)


def take(cnp.ndarray array not None, int first_axis, int axis_count, cnp.ndarray indices not None,
         c.nds_mode mode, cnp.ndarray out not None):
    cdef c.nds_array source, picks, target
    cdef c.nds_fault fault
    cdef c.nds_status status
    describe(array, &source)
    describe(indices, &picks)
    describe(out, &target)
    with nogil:
        status = c.nds_take(&source, c.nds_axes(first_axis, axis_count), &picks, mode, &target,
                            &fault)
    check(status, &fault)
