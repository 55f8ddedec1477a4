#ifndef NDS_ADD_ALONG_H
#define NDS_ADD_ALONG_H

#include "ndsift.h"

/* The gradient of a gather: out[i, j, k] becomes the sum of values[i, m, k] over each m for which
 * indices[i, m, k] names j, added in ascending m whatever the threads.
 *
 * All three have three axes. `values` and `out` hold native float32 or float64.
 * `indices` has the shape of `values`, and a negative one counts from the end, or
 * with `skip_negative` names nothing. */
nds_status nds_add_along(const nds_array *values, const nds_array *indices, bool skip_negative,
                         const nds_array *out, nds_fault *fault);

#endif
