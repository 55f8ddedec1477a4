# Seeded shuffles on a GPU.

from libc.stdint cimport uint64_t

cimport headers as c


def shuffle(Call call not None, View array not None, int first_axis, int axis_count, uint64_t key,
            View out not None):
    array = on_device(array)
    with nogil:
        status = c.nds_cuda_shuffle(&call.state, &array.array, c.nds_axes(first_axis, axis_count),
                                    key, &out.array)
    call.finish(status)


def permuted(Call call not None, View array not None, int axis, uint64_t key, View out not None):
    with nogil:
        status = c.nds_cuda_permuted(&call.state, &array.array, axis, key, &out.array)
    call.finish(status)
