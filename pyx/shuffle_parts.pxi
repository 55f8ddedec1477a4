cimport numpy as cnp
from libc.stdint cimport int64_t, uint16_t, uint64_t

cimport headers as c


def label_bits(int64_t n):
    return c.nds_label_bits(n)


def labels(uint64_t key, int64_t total, int64_t address, int bits, uint16_t[::1] out not None):
    with nogil:
        c.nds_labels(c.nds_stream(key, total), address, out.shape[0], bits, &out[0])


def bucket_order(uint64_t key, int64_t total, int64_t address, int64_t[::1] out not None):
    with nogil:
        c.nds_bucket_order(c.nds_stream(key, total), address, <char *>&out[0], out.shape[0], 8)


def permuted_lanes(cnp.ndarray array not None, uint64_t key, int64_t total, int64_t origin,
                   cnp.ndarray out not None):
    """Shuffles along the last axis."""
    cdef c.nds_array source, target
    cdef c.nds_status status
    describe(array, &source)
    describe(out, &target)
    with nogil:
        status = c.nds_permuted_lanes(&source, source.ndim - 1, c.nds_stream(key, total), origin,
                                      &target)
    check(status, NULL)
