/* The gradient of nds_take_reduce() for its weights. It is not public. */
#ifndef NDS_TAKE_DOTS_H
#define NDS_TAKE_DOTS_H

#include "ndsift.h"

/* For each index, writes the dot product of the slice that it picks from `table` and its row's
 * slice of `vectors`. Both are contiguous, with two axes and one native type, float32 or float64.
 * Only the indices and the offsets are checked. */
nds_status nds_take_dots(const nds_array *table, const nds_array *indices, nds_rows rows,
                         const nds_array *vectors, double *out, nds_fault *fault);

#endif
