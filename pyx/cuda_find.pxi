# Counts and searches on a GPU.

from libc.stdint cimport uint64_t

cimport headers as c


def count_nonzero(Call call not None, View array not None, uint64_t reduced, View out not None):
    array = on_device(array)
    with nogil:
        status = c.nds_cuda_count_nonzero(&call.state, &array.array, reduced, &out.array)
    call.finish(status)


def arg_extremum(Call call not None, View array not None, uint64_t reduced, bint maximum,
                 bint skipnan, View out not None):
    array = on_device(array)
    with nogil:
        status = c.nds_cuda_arg_extremum(&call.state, &array.array, reduced,
                                         extremum_options(maximum, skipnan), &out.array)
    call.finish(status)
