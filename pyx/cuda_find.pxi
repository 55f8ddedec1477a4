# Counts and searches on a GPU.

cimport numpy as cnp
from libc.stdint cimport int64_t, uint64_t

cimport headers as c


def count_nonzero(Call call not None, View array not None, uint64_t reduced, View out not None):
    array = on_device(array)
    with nogil:
        status = c.nds_cuda_count_nonzero(&call.state, &array.array, reduced, &out.array)
    call.finish(status)


def arg_extremum(Call call not None, View array not None, uint64_t reduced, bint maximum,
                 bint skipnan, empty, View out not None):
    """If `empty` is None, a slice with nothing to choose from gets -1, and the result is True."""
    cdef c.nds_bool has_empty = False
    cdef c.nds_bool *report = &has_empty if empty is None else NULL
    cdef int64_t fill = -1 if empty is None else empty
    array = on_device(array)
    with nogil:
        status = c.nds_cuda_arg_extremum(&call.state, &array.array, reduced,
                                         extremum_options(maximum, skipnan), fill, report,
                                         &out.array)
    call.finish(status)
    return has_empty


def are_negative(View positions not None):
    """A view of their highest bytes, which only a negative position sets."""
    cdef View view = positions.sibling()
    view.array = positions.array
    view.array.data += positions.array.itemsize - 1
    return view.described(positions.call, positions.owner, cnp.PyArray_DescrFromType(cnp.NPY_INT8))


def top_k(Call call not None, View array not None, uint64_t axes, bint largest,
          View values not None, View indices not None):
    array = on_device(array)
    with nogil:
        status = c.nds_cuda_top_k(&call.state, &array.array, axes, largest, &values.array,
                                  &indices.array)
    call.finish(status)
