# Seeded orders on a GPU.

from libc.stdint cimport uint64_t

cimport headers as c


def orders(Call call not None, uint64_t key, View out not None):
    with nogil:
        status = c.nds_cuda_orders(&call.state, key, &out.array)
    call.finish(status)
