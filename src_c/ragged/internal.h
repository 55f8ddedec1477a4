/* The kernels from which the Python layer builds its ragged functions. They are not public, and
 * trust their arguments except where they say otherwise.
 *
 * A span is a run of consecutive items. Unlike rows, spans may overlap and come in any order. Some
 * spans are described by where each starts, and by the offsets that would lay them end to end. */
#ifndef NDS_RAGGED_INTERNAL_H
#define NDS_RAGGED_INTERNAL_H

#include "ndsift.h"
#include "runtime/compiler.h"

/* Whether two arrays of integers hold the same offsets. Both must have the same size. */
bool nds_are_offsets_equal(const nds_array *a, const nds_array *b);

/* Copies untrusted offsets, less the first, which goes to `base`. They must stay in [0, items] and
 * not fall. */
nds_status nds_offsets_copy(const nds_array *offsets, int64_t items, int64_t *out, int64_t *base,
                            nds_fault *fault);

/* On entry, untrusted span i runs from starts[i], or 0 if `starts` is NULL, to offsets[i + 1], and
 * must lie within [0, items]. On return, `offsets` lays the spans end to end. */
nds_status nds_offsets_of_spans(const int64_t *starts, int64_t count, int64_t items,
                                int64_t *offsets, nds_fault *fault);

/* Writes the offsets of rows with these untrusted lengths. A negative length is a fault, and so is
 * the one with which the sum overflows. */
nds_status nds_offsets_of_lengths(const nds_array *lengths, int64_t *offsets, nds_fault *fault);

/* Writes `rows` + 1 offsets from the untrusted row number of each item. A number outside [0, rows),
 * or below the one before it, is a fault. */
nds_status nds_offsets_of_row_ids(const nds_array *ids, int64_t rows, int64_t *offsets,
                                  nds_fault *fault);

/* Writes the start and the end of each row that an untrusted index picks, reading only those of
 * the untrusted `offsets`, which are native int32 or int64. Nothing checks what it writes. */
nds_status nds_pick_spans(const nds_array *offsets, const nds_array *indices, nds_mode mode,
                          int64_t *starts, int64_t *ends, nds_fault *fault);

/* Writes the start and the end of row i of `x` where flags[i] is nonzero, and elsewhere of row i of
 * `y`, whose items are numbered after those of `x`. */
void nds_choose_spans(const uint8_t *flags, nds_rows x, nds_rows y, int64_t *starts, int64_t *ends);

/* As in Python, with no absent bounds. `step` is neither 0 nor INT64_MIN. */
typedef struct {
    int64_t start;
    int64_t stop;
    int64_t step;
} nds_slice;

/* Slices the spans that begin at `starts` and are as long as `rows`. Writes the item that each
 * slice takes first, and the offsets that lay the slices end to end. */
void nds_slice_spans(const int64_t *starts, nds_rows rows, nds_slice slice, int64_t *firsts,
                     int64_t *offsets);

/* Writes the position of the item that each untrusted index picks in its own span. The spans begin
 * at `starts` and are as long as `rows`. A negative index counts from the end. */
nds_status nds_index_spans(const int64_t *starts, nds_rows rows, const nds_array *indices,
                           int64_t *positions, nds_fault *fault);

/* Contiguous items, in rows whose offsets rise from 0. */
typedef struct {
    const char *items;
    const int64_t *offsets;
} nds_row_source;

/* Row i of `out` is row i of each source in turn, whose items have `width` bytes. Also writes its
 * `rows` + 1 offsets. */
void nds_join_rows(const nds_row_source *sources, int64_t source_count, int64_t rows, int64_t width,
                   int64_t *offsets, char *out);

/* Row i is filled with every `step`th source item from starts[i] on, so a step of 0 repeats that
 * one. NULL `starts` stand for 0, 1, 2 and so on. */
typedef struct {
    nds_rows rows;
    const int64_t *starts;
    int64_t step;
} nds_spans;

/* Writes the items from `first` on, as many as `out` has. Two sources are numbered as if joined,
 * and no span crosses the join. With none, the items are their own int64 numbers. */
void nds_copy_spans(const nds_array *sources, int source_count, nds_spans spans, int64_t first,
                    const nds_array *out);

/* Turns the untrusted indices in each of `index_rows`, which count within that one of `rows`, into
 * positions among all items. A negative index counts from the end, or with `allow_missing` gives
 * -1. */
nds_status nds_ragged_positions(nds_rows rows, const nds_array *indices, nds_rows index_rows,
                                bool allow_missing, int64_t *out, nds_fault *fault);

/* Takes the items at those positions, for `indices` of one dimension with none missing. */
nds_status nds_ragged_take(const nds_array *values, nds_rows rows, const nds_array *indices,
                           nds_rows index_rows, const nds_array *out, nds_fault *fault);

#endif
