# Picking items by index on a GPU.

from libc.stdint cimport uint64_t

cimport headers as c


def take(Call call not None, View array not None, int first_axis, int axis_count,
         View indices not None, c.nds_mode mode, View out not None):
    array, indices = on_device(array), on_device(indices)
    with nogil:
        status = c.nds_cuda_take(&call.state, &array.array, c.nds_axes(first_axis, axis_count),
                                 &indices.array, mode, &out.array)
    call.finish(status)


def take_along(Call call not None, View array not None, uint64_t axes, View indices not None,
               View fill, View out not None):
    cdef c.nds_array picks
    cdef c.nds_cuda_item item = item_of(fill)
    array, indices = on_device(array), on_device(indices)
    describe(indices, &picks, &out.array)
    with nogil:
        status = c.nds_cuda_take_along(&call.state, &array.array, axes, &picks,
                                       &item if item.data else NULL, &out.array)
    call.finish(status)


def invert_permutation(Call call not None, View order not None, View out not None):
    with nogil:
        status = c.nds_cuda_invert_permutation(&call.state, &order.array, &out.array)
    call.finish(status)
