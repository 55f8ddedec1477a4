cimport numpy as cnp
from cpython.slice cimport PySlice_Unpack
from libc.stdint cimport int64_t, uint8_t, uint64_t

cimport headers as c


cdef inline c.nds_rows rows_of(const int64_t[::1] offsets) noexcept nogil:
    return c.nds_rows(&offsets[0], offsets.shape[0] - 1)


cdef inline cnp.ndarray int64_vector(int64_t length):
    return allocate(1, &length, INT64)


cdef inline int64_t *data_of(cnp.ndarray vector) noexcept:
    return <int64_t *>cnp.PyArray_DATA(vector)


def offsets_copy(cnp.ndarray offsets not None, int64_t items):
    """Returns a checked copy that starts at 0, and the first offset."""
    cdef cnp.ndarray copy = int64_vector(cnp.PyArray_SIZE(offsets))
    cdef int64_t *out = data_of(copy)
    cdef c.nds_array source
    cdef int64_t base = 0
    cdef c.nds_fault fault
    cdef c.nds_status status
    describe(offsets, &source)
    with nogil:
        status = c.nds_offsets_copy(&source, items, out, &base, &fault)
    check(status, &fault)
    return copy, base


def are_offsets_equal(cnp.ndarray a not None, cnp.ndarray b not None):
    cdef c.nds_array first, second
    cdef bint equal = False
    describe(a, &first)
    describe(b, &second)
    if cnp.PyArray_SIZE(a) == cnp.PyArray_SIZE(b):
        with nogil:
            equal = c.nds_are_offsets_equal(&first, &second)
    return equal


def offsets_of_lengths(cnp.ndarray lengths not None):
    cdef cnp.ndarray offsets = int64_vector(cnp.PyArray_SIZE(lengths) + 1)
    cdef int64_t *out = data_of(offsets)
    cdef c.nds_array source
    cdef c.nds_fault fault
    cdef c.nds_status status
    describe(lengths, &source)
    with nogil:
        status = c.nds_offsets_of_lengths(&source, out, &fault)
    check(status, &fault)
    return offsets


def offsets_of_row_ids(cnp.ndarray ids not None, rows):
    cdef cnp.ndarray offsets = int64_vector(rows + 1)
    cdef int64_t *out = data_of(offsets)
    cdef int64_t count = rows
    cdef c.nds_array source
    cdef c.nds_fault fault
    cdef c.nds_status status
    describe(ids, &source)
    with nogil:
        status = c.nds_offsets_of_row_ids(&source, count, out, &fault)
    check(status, &fault)
    return offsets


def offsets_of_spans(const int64_t[::1] starts not None, int64_t items,
                     int64_t[::1] offsets not None):
    cdef c.nds_fault fault
    cdef c.nds_status status
    with nogil:
        status = c.nds_offsets_of_spans(&starts[0], offsets.shape[0] - 1, items, &offsets[0],
                                        &fault)
    check(status, &fault)


def pick_spans(cnp.ndarray offsets not None, cnp.ndarray rows not None, c.nds_mode mode):
    """Returns the starts and the ends, as offsets_of_spans takes them."""
    cdef int64_t count = cnp.PyArray_SIZE(rows)
    cdef cnp.ndarray starts = int64_vector(count), ends = int64_vector(count + 1)
    cdef int64_t *out_starts = data_of(starts)
    cdef int64_t *out_ends = data_of(ends) + 1
    cdef c.nds_array source, indices
    cdef c.nds_fault fault
    cdef c.nds_status status
    describe(offsets, &source)
    describe(rows, &indices)
    with nogil:
        status = c.nds_pick_spans(&source, &indices, mode, out_starts, out_ends, &fault)
    check(status, &fault)
    return starts, ends


def choose_spans(const uint8_t[::1] flags not None, const int64_t[::1] x not None,
                 const int64_t[::1] y not None):
    """Returns the starts and the ends, as offsets_of_spans takes them."""
    cdef cnp.ndarray starts = int64_vector(flags.shape[0]), ends = int64_vector(flags.shape[0] + 1)
    cdef int64_t *out_starts = data_of(starts)
    cdef int64_t *out_ends = data_of(ends) + 1
    with nogil:
        c.nds_choose_spans(&flags[0], rows_of(x), rows_of(y), out_starts, out_ends)
    return starts, ends


def slice_spans(const int64_t[::1] starts not None, const int64_t[::1] offsets not None,
                slice key not None):
    """Returns the starts and the offsets of the slices, and their step."""
    cdef Py_ssize_t start, stop, step
    PySlice_Unpack(key, &start, &stop, &step)
    cdef cnp.ndarray firsts = int64_vector(starts.shape[0]), sliced = int64_vector(offsets.shape[0])
    cdef int64_t *out_firsts = data_of(firsts)
    cdef int64_t *out_offsets = data_of(sliced)
    with nogil:
        c.nds_slice_spans(&starts[0], rows_of(offsets), c.nds_slice(start, stop, step), out_firsts,
                          out_offsets)
    return firsts, sliced, step


def index_spans(const int64_t[::1] starts not None, const int64_t[::1] offsets not None,
                cnp.ndarray indices not None):
    """Returns the positions of the items. There is an index for each span, or one for all."""
    cdef cnp.ndarray positions = int64_vector(starts.shape[0])
    cdef int64_t *out = data_of(positions)
    cdef c.nds_array picks, target
    cdef c.nds_fault fault
    cdef c.nds_status status
    describe(positions, &target)
    describe_as(indices, &target, &picks)
    with nogil:
        status = c.nds_index_spans(&starts[0], rows_of(offsets), &picks, out, &fault)
    check(status, &fault)
    return positions


def join_rows(list arrays not None, list levels not None, int64_t width,
              int64_t[::1] offsets not None, cnp.ndarray out not None):
    """The arrays are contiguous, with items of `width` bytes that own no memory."""
    cdef Py_ssize_t k, count = len(arrays)
    cdef bytearray memory = bytearray(count * sizeof(c.nds_row_source))
    cdef c.nds_row_source *sources = <c.nds_row_source *><char *>memory
    for k in range(count):
        sources[k].items = cnp.PyArray_BYTES(<cnp.ndarray?>arrays[k])
        sources[k].offsets = rows_of(levels[k]).offsets
    with nogil:
        c.nds_join_rows(sources, count, offsets.shape[0] - 1, width, &offsets[0],
                        cnp.PyArray_BYTES(out))


def kept_offsets(Hits hits not None, const int64_t[::1] offsets not None):
    cdef cnp.ndarray kept = int64_vector(offsets.shape[0])
    cdef int64_t *out = data_of(kept)
    cdef c.nds_fault fault
    cdef c.nds_status status
    with nogil:
        status = c.nds_ragged_kept_offsets(hits.hits, rows_of(offsets), out, &fault)
    check(status, &fault)
    return kept


def copy_spans(tuple sources not None, const int64_t[::1] offsets not None,
               const int64_t[::1] starts, int64_t step, int64_t first, cnp.ndarray out not None):
    cdef c.nds_array described[2]
    cdef c.nds_array target
    cdef c.nds_spans spans
    spans.rows, spans.step = rows_of(offsets), step
    spans.starts = NULL
    if starts is not None:
        spans.starts = &starts[0]
    cdef int k, count = min(len(sources), 2)
    for k in range(count):
        describe(sources[k], &described[k])
    describe(out, &target)
    with nogil:
        c.nds_copy_spans(described, count, spans, first, &target)


def ragged_coords(Hits hits not None, tuple levels not None, tuple shape not None,
                  bint interleaved, index_t[:, ::1] out not None):
    cdef c.nds_rows rows[c.NDS_MAX_DIMS]
    cdef int64_t dims[c.NDS_MAX_DIMS]
    cdef int level, depth = min(len(levels), c.NDS_MAX_DIMS), ndim = read_shape(shape, dims)
    cdef c.nds_fault fault
    cdef c.nds_status status
    for level in range(depth):
        rows[level] = rows_of(levels[level])
    with nogil:
        status = c.nds_ragged_coords(hits.hits, depth, rows, ndim, dims, interleaved, &out[0, 0],
                                     sizeof(index_t), &fault)
    check(status, &fault)


def ragged_positions(const int64_t[::1] offsets not None, cnp.ndarray indices not None,
                     const int64_t[::1] index_offsets not None, bint allow_missing,
                     int64_t[::1] out not None):
    cdef c.nds_array source
    cdef c.nds_fault fault
    cdef c.nds_status status
    describe(indices, &source)
    with nogil:
        status = c.nds_ragged_positions(rows_of(offsets), &source, rows_of(index_offsets),
                                        allow_missing, &out[0], &fault)
    check(status, &fault)


def ragged_count_nonzero(cnp.ndarray values not None, const int64_t[::1] offsets not None,
                         cnp.ndarray out not None):
    cdef c.nds_array source, target
    cdef c.nds_fault fault
    cdef c.nds_status status
    describe(values, &source)
    describe(out, &target)
    with nogil:
        status = c.nds_ragged_count_nonzero(&source, rows_of(offsets), &target, &fault)
    check(status, &fault)


def ragged_arg_extremum(cnp.ndarray values not None, const int64_t[::1] offsets not None,
                        bint maximum, bint skipnan, cnp.ndarray out not None):
    cdef c.nds_array source, target
    cdef c.nds_fault fault
    cdef c.nds_status status
    cdef c.nds_bool any_empty = False
    describe(values, &source)
    describe(out, &target)
    with nogil:
        status = c.nds_ragged_arg_extremum(&source, rows_of(offsets),
                                           extremum_options(maximum, skipnan), &target, &any_empty,
                                           &fault)
    check(status, &fault)
    return any_empty


def ragged_permuted(cnp.ndarray values not None, const int64_t[::1] offsets not None, uint64_t key,
                    cnp.ndarray out not None):
    cdef c.nds_array source, target
    cdef c.nds_fault fault
    cdef c.nds_status status
    describe(values, &source)
    describe(out, &target)
    with nogil:
        status = c.nds_ragged_permuted(&source, rows_of(offsets), key, &target, &fault)
    check(status, &fault)


def ragged_take(cnp.ndarray values not None, const int64_t[::1] offsets not None,
                cnp.ndarray indices not None, const int64_t[::1] index_offsets not None,
                cnp.ndarray out not None):
    cdef c.nds_array source, picks, target
    cdef c.nds_fault fault
    cdef c.nds_status status
    describe(values, &source)
    describe(indices, &picks)
    describe(out, &target)
    with nogil:
        status = c.nds_ragged_take(&source, rows_of(offsets), &picks, rows_of(index_offsets),
                                   &target, &fault)
    check(status, &fault)


def ragged_pad(cnp.ndarray values not None, const int64_t[::1] starts not None,
               const int64_t[::1] ends not None, cnp.ndarray fill not None, bint fill_first,
               cnp.ndarray out not None):
    cdef c.nds_array source, target
    cdef c.nds_fault fault
    cdef c.nds_status status
    describe(values, &source)
    describe(out, &target)
    with nogil:
        status = c.nds_ragged_pad(&source, &starts[0], &ends[0], cnp.PyArray_DATA(fill), fill_first,
                                  &target, &fault)
    check(status, &fault)


def ragged_sum(cnp.ndarray values not None, const int64_t[::1] offsets not None, bint mean,
               cnp.ndarray out not None):
    cdef c.nds_array source, target
    cdef c.nds_fault fault
    cdef c.nds_status status
    describe(values, &source)
    describe(out, &target)
    with nogil:
        status = c.nds_ragged_sum(&source, rows_of(offsets), mean, &target, &fault)
    check(status, &fault)


def take_reduce(cnp.ndarray array not None, cnp.ndarray indices not None,
                const int64_t[::1] offsets, cnp.ndarray weights, op, cnp.ndarray empty,
                cnp.ndarray out not None):
    """`out` has one axis for the rows, which have one length if `offsets` is None. `weights`
    broadcast to `indices`. Returns the first row that a search found empty, or -1."""
    cdef c.nds_array source, picks, factors, target
    cdef const c.nds_array *given = NULL if weights is None else &factors
    cdef const void *item = NULL if empty is None else cnp.PyArray_DATA(empty)
    cdef c.nds_reduction reduction = REDUCTIONS[op]
    cdef c.nds_rows rows
    cdef int64_t first_empty = -1
    cdef c.nds_fault fault
    cdef c.nds_status status
    describe(array, &source)
    describe(indices, &picks)
    describe(out, &target)
    if weights is not None:
        describe_as(weights, &picks, &factors)
    if offsets is None:
        rows.offsets, rows.count = NULL, target.shape[0]
    else:
        rows = rows_of(offsets)
    with nogil:
        status = c.nds_take_reduce(&source, &picks, rows, given, reduction, item, &target,
                                   &first_empty, &fault)
    check(status, &fault)
    return first_empty


def take_dots(cnp.ndarray table not None, cnp.ndarray indices not None,
              const int64_t[::1] offsets not None, cnp.ndarray vectors not None,
              double[::1] out not None):
    cdef c.nds_array source, picks, by_row
    cdef c.nds_fault fault
    cdef c.nds_status status
    describe(table, &source)
    describe(indices, &picks)
    describe(vectors, &by_row)
    with nogil:
        status = c.nds_take_dots(&source, &picks, rows_of(offsets), &by_row, &out[0], &fault)
    check(status, &fault)


def ragged_extremum(cnp.ndarray values not None, const int64_t[::1] offsets not None, bint maximum,
                    cnp.ndarray initial, cnp.ndarray out not None):
    """Returns whether any row is empty."""
    cdef const void *item = NULL if initial is None else cnp.PyArray_DATA(initial)
    cdef c.nds_array source, target
    cdef c.nds_fault fault
    cdef c.nds_status status
    cdef c.nds_bool any_empty = False
    describe(values, &source)
    describe(out, &target)
    with nogil:
        status = c.nds_ragged_extremum(&source, rows_of(offsets), extremum_options(maximum, False),
                                       item, &target, &any_empty, &fault)
    check(status, &fault)
    return any_empty
