/* The steps from which the Python layer builds its ragged functions. They are not public, and trust
 * their arguments except where they say otherwise. */
#ifndef NDS_STEPS_H
#define NDS_STEPS_H

#include "ndsift.h"

/* Copies untrusted offsets, less the first, which goes to `base`. They must stay in [0, items] and
 * not fall. */
nds_status nds_offsets_copy(const nds_array *offsets, int64_t items, int64_t *out, int64_t *base,
                            nds_fault *fault);

/* On entry, untrusted span i runs from starts[i], or 0 if `starts` is NULL, to offsets[i + 1], and
 * must lie within [0, items]. On return, `offsets` lays the spans end to end. */
nds_status nds_offsets_of_spans(const int64_t *starts, int64_t count, int64_t items,
                                int64_t *offsets, nds_fault *fault);

/* Row i is filled from source item starts[i] on, or with `repeat` by that one item. NULL `starts`
 * stand for 0, 1, 2 and so on. */
typedef struct {
    nds_rows rows;
    const int64_t *starts;
    bool repeat;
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

#endif
