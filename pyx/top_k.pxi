cimport numpy as cnp
from libc.stdint cimport int64_t, uint64_t

cimport headers as c


def top_k(cnp.ndarray array not None, uint64_t axes, bint largest, cnp.ndarray values,
          cnp.ndarray indices not None):
    """Calls src_c/order/top_k.c, which reads k from the shape of `indices`.

    `axes` has a bit for each searched axis, and `values` may be None.
    """
    cdef c.nds_array source, items_out, found
    cdef const c.nds_array *best = described_or_null(values, &items_out)
    cdef c.nds_fault fault
    cdef c.nds_status status
    describe(array, &source)
    describe(indices, &found)
    with nogil:
        status = c.nds_top_k(&source, axes, largest, best, &found, &fault)
    check(status, &fault)


def ragged_top_k(cnp.ndarray items not None, const int64_t[::1] offsets not None, bint largest,
                 const int64_t[::1] best_offsets not None, cnp.ndarray values,
                 cnp.ndarray indices not None):
    cdef c.nds_array source, items_out, found
    cdef const c.nds_array *best = described_or_null(values, &items_out)
    cdef c.nds_fault fault
    cdef c.nds_status status
    describe(items, &source)
    describe(indices, &found)
    with nogil:
        status = c.nds_ragged_top_k(&source, rows_of(offsets), largest, rows_of(best_offsets), best,
                                    &found, &fault)
    check(status, &fault)
