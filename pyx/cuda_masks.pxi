# Finding hits on a GPU, and moving items by a mask.

from libc.stdint cimport int64_t

cimport headers as c


def count_hits(Call call not None, View array not None, int64_t limit):
    """Returns how many there are, and among how many of the first items."""
    cdef int64_t count = 0, searched = 0
    array = on_device(array)
    with nogil:
        status = c.nds_cuda_count_hits(&call.state, &array.array, limit, &count, &searched)
    call.finish(status)
    return count, searched


def flatnonzero(Call call not None, View array not None, int64_t searched, View out not None):
    array = on_device(array)
    with nogil:
        status = c.nds_cuda_flatnonzero(&call.state, &array.array, searched, &out.array)
    call.finish(status)


def where(Call call not None, View condition not None, View x not None, View y not None,
          View out not None):
    cdef c.nds_array flags, if_true, if_false
    condition, x, y = on_device(condition), on_device(x), on_device(y)
    describe(condition, &flags, &out.array)
    describe(x, &if_true, &out.array)
    describe(y, &if_false, &out.array)
    with nogil:
        status = c.nds_cuda_where(&call.state, &flags, &if_true, &if_false, &out.array)
    call.finish(status)
