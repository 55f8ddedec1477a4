# Finding hits on a GPU, and moving items by a mask.

cimport cython
from libc.stdint cimport int64_t

cimport headers as c


@cython.final
cdef class Hits:
    """The first `limit` hits of an array. Only if they are `counted` does this wait."""

    cdef c.nds_cuda_hits found
    cdef Block block

    def __init__(self, Call call not None, View array not None, int64_t limit, bint counted=True):
        array = on_device(array)
        self.block = call.block(c.nds_cuda_hits_bytes(array.size))
        self.found.block = self.block.address
        with nogil:
            status = c.nds_cuda_find_hits(&call.state, &array.array, limit, counted, &self.found)
        call.finish(status)

    @property
    def count(self):
        return self.found.count


def hit_positions(Call call not None, Hits hits not None, View out not None):
    with nogil:
        status = c.nds_cuda_hit_positions(&call.state, &hits.found, &out.array)
    call.finish(status)


def hit_coords(Call call not None, Hits hits not None, View array not None, bint interleaved,
               View out not None):
    with nogil:
        status = c.nds_cuda_hit_coords(&call.state, &hits.found, array.array.ndim,
                                       array.array.shape, interleaved, &out.array)
    call.finish(status)


def boolean_mask(Call call not None, View array not None, int first_axis, int axis_count,
                 Hits hits not None, View out not None):
    array = on_device(array)
    with nogil:
        status = c.nds_cuda_boolean_mask(&call.state, &array.array,
                                         c.nds_axes(first_axis, axis_count), &hits.found,
                                         &out.array)
    call.finish(status)


def put_masked(Call call not None, View array not None, int first_axis, int axis_count,
               Hits hits not None, View values not None, tuple selection not None):
    """`values` must broadcast to the shape `selection`."""
    cdef c.nds_array selected, items
    selected.ndim = read_shape(selection, selected.shape)
    describe(values, &items, &selected)
    with nogil:
        status = c.nds_cuda_put_masked(&call.state, &array.array,
                                       c.nds_axes(first_axis, axis_count), &hits.found, &items,
                                       values.on_host)
    call.finish(status)


def where(Call call not None, View condition not None, View x not None, View y not None,
          View out not None):
    cdef c.nds_array operands[3]
    cdef c.nds_bool are_on_host[3]
    cdef View operand
    cdef int i
    for i, operand in enumerate((condition, x, y)):
        describe(operand, &operands[i], &out.array)
        are_on_host[i] = operand.on_host
    with nogil:
        status = c.nds_cuda_where(&call.state, operands, are_on_host, &out.array)
    call.finish(status)
