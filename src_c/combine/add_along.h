#ifndef NDS_ADD_ALONG_H
#define NDS_ADD_ALONG_H

#include "ndsift.h"

/* The gradient of nds_take_along(): each item of `out` becomes the sum of the values whose indices
 * name it, added in C order whatever the threads.
 *
 * `values` and `out` hold native float32 or float64, and differ in shape only on `axes`. `indices`
 * has the shape of `values`, and a negative one counts from the end, or with `skip_negative` names
 * nothing. */
nds_status nds_add_along(const nds_array *values, uint64_t axes, const nds_array *indices,
                         bool skip_negative, const nds_array *out, nds_fault *fault);

#endif
