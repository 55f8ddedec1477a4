/* Reading the caller's indices. They are copied before they are checked, and only the copy is used,
 * so another thread that rewrites them cannot cause an access out of bounds. */
#ifndef NDS_INDICES_H
#define NDS_INDICES_H

#include "array/view.h"

/* A mode for kernels only: a negative index is no fault, and stands for "none". */
#define NDS_MISSING ((nds_mode)(NDS_CLIP + 1))

/* Fills `out` with up to NDS_BATCH indices from `first` on, brought into [0, bound) by `mode`.
 * Returns the position of the first that cannot be, or NDS_NO_FAULT. */
int64_t nds_read_indices(const nds_view *indices, int64_t first, int64_t n, int64_t bound,
                         nds_mode mode, int64_t *out);

/* Adds up to NDS_BATCH indices, times `scale`, to the totals. Returns false, and leaves the totals
 * spoiled, unless all the indices are in [0, bound). */
bool nds_add_indices(const nds_view *indices, int64_t first, int64_t n, int64_t bound,
                     int64_t scale, int64_t *totals);

/* Fills `out` with no check. The upper half of uint64 loads as negative. */
void nds_load_indices(const nds_view *indices, int64_t first, int64_t n, int64_t *out);

#endif
