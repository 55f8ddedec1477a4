/* The quick way to read the usual tuple of keys: integers that are all in range. */
#ifndef NDS_TUPLES_H
#define NDS_TUPLES_H

#include "array/view.h"

typedef struct {
    const nds_view *views; /* one for each coordinate */
    const int64_t *bounds;
    int count;
} nds_tuple;

/* Fills `out` with up to NDS_BATCH keys from `first` on, as flat C-order indices within the bounds.
 * Returns false if the keys are not of that kind. */
bool nds_read_plain_tuple(const nds_tuple *keys, int64_t first, int64_t n, int64_t *out);

#endif
