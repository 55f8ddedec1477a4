/* Padding, grouping, and the reductions of rows that give items rather than positions. */
#ifndef NDS_RAGGED_ENTRIES_H
#define NDS_RAGGED_ENTRIES_H

#include "ndsift.h"

/* Lists the C-order positions of integer `keys`, group by group and ascending within each. Writes
 * `groups` + 1 offsets, and one position for each key. A key outside [0, groups) is a fault. */
NDS_API nds_status nds_group_indices(const nds_array *keys, int64_t groups, int64_t *offsets,
                                     int64_t *positions, nds_fault *fault);

/* `out` has the shape of `values`, with (count, width) for its first axis. Row i gets the first
 * `width` of items [starts[i], ends[i]), and copies of the element at `fill` after them, or with
 * `fill_first` before them. For the rows of an nds_rows, pass offsets and offsets + 1. */
NDS_API nds_status nds_ragged_pad(const nds_array *values, const int64_t *starts,
                                  const int64_t *ends, const void *fill, bool fill_first,
                                  const nds_array *out, nds_fault *fault);

/* The sum or the mean of each row and inner element, for integers and real floats. `out` is in this
 * machine's byte order. It holds 8-byte integers for a sum of integers, which wraps, and otherwise
 * real floats. Those are added as float64, in an order that only the row's length and the
 * inner shape decide, whatever the floating-point mode. The mean of an empty row is NaN. */
NDS_API nds_status nds_ragged_sum(const nds_array *values, nds_rows rows, bool mean,
                                  const nds_array *out, nds_fault *fault);

/* Copies the element that nds_ragged_arg_extremum() finds, or the one at `initial` if that beats it
 * or there is none. `out` and `initial` are in this machine's byte order. If `initial` is NULL, no
 * element gives zero bytes. */
NDS_API nds_status nds_ragged_extremum(const nds_array *values, nds_rows rows, unsigned options,
                                       const void *initial, const nds_array *out, bool *any_empty,
                                       nds_fault *fault);

#endif
