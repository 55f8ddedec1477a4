cimport numpy as cnp
from libc.stdint cimport int64_t, uint64_t

cimport headers as c


def choice(int64_t n, bint replace, cnp.ndarray weights, uint64_t key, cnp.ndarray out not None):
    """Draws positions below `n` into `out`, which is contiguous int64 of any shape.

    This and `choice_slices` call src_c/sample/choice.c. `key` is the seed, reduced to 64 bits.
    """
    cdef c.nds_array described
    cdef const c.nds_array *p = described_or_null(weights, &described)
    cdef int64_t size = cnp.PyArray_SIZE(out)
    cdef c.nds_fault fault
    cdef c.nds_status status
    with nogil:
        status = c.nds_choice(n, size, replace, p, key, <int64_t *>out.data, &fault)
    check(status, &fault)


def choice_slices(cnp.ndarray array not None, int axis, bint replace, cnp.ndarray weights,
                  uint64_t key, cnp.ndarray out not None):
    """Draws as `choice` does, and copies the slices at those positions of `axis` into `out`."""
    cdef c.nds_array source, target, described
    cdef const c.nds_array *p = described_or_null(weights, &described)
    cdef c.nds_fault fault
    cdef c.nds_status status
    describe(array, &source)
    describe(out, &target)
    with nogil:
        status = c.nds_choice_slices(&source, c.nds_axes(axis, 1), replace, p, key, &target, &fault)
    check(status, &fault)


def lazy_lookup(tuple state not None, cnp.ndarray given, bint inverse, cnp.ndarray out not None):
    """Writes the items at the given positions (None for all), or the given items' positions."""
    cdef c.nds_lazy_slice part
    part.n, part.key, part.start, part.step, part.length = state
    cdef c.nds_array described
    cdef const c.nds_array *source = described_or_null(given, &described)
    cdef c.nds_fault fault
    cdef c.nds_status status
    with nogil:
        if inverse:
            status = c.nds_lazy_positions(part, source, <int64_t *>out.data, &fault)
        else:
            status = c.nds_lazy_items(part, source, <int64_t *>out.data, &fault)
    check(status, &fault)


cdef int check_lanes(c.nds_status status, const c.nds_fault *fault, bint weighted) except -1:
    """The caller has checked all but the weights. A plain Fault names a lane with too few."""
    if weighted and status == c.NDS_BAD_ARGUMENT:
        raise Fault(fault.position, 0)
    return check(status, fault)


def choice_lanes(int64_t n, bint replace, cnp.ndarray weights, uint64_t key,
                 cnp.ndarray out not None):
    """`out` is contiguous int64, with a row for each lane."""
    cdef c.nds_array described
    cdef const c.nds_array *p = described_or_null(weights, &described)
    cdef int64_t lanes = out.shape[0], k = out.shape[1]
    cdef c.nds_fault fault
    cdef c.nds_status status
    with nogil:
        status = c.nds_choice_lanes(lanes, n, k, replace, p, key, <int64_t *>out.data, &fault)
    check_lanes(status, &fault, p != NULL)


def ragged_choice(const int64_t[::1] offsets not None, const int64_t[::1] samples not None,
                  bint replace, cnp.ndarray weights, uint64_t key, cnp.ndarray out not None):
    """`samples` are the offsets of the rows of `out`, which is contiguous int64."""
    cdef c.nds_array described
    cdef const c.nds_array *p = described_or_null(weights, &described)
    cdef c.nds_rows rows = c.nds_rows(&offsets[0], offsets.shape[0] - 1)
    cdef c.nds_rows drawn = c.nds_rows(&samples[0], samples.shape[0] - 1)
    cdef c.nds_fault fault
    cdef c.nds_status status
    with nogil:
        status = c.nds_ragged_choice(rows, drawn, replace, p, key, <int64_t *>out.data, &fault)
    check_lanes(status, &fault, p != NULL)
