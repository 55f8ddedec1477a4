/* Where complex items equal one value. They have no order, so nds_hits_compare() refuses them. */
#ifndef NDS_COMPLEX_EQUALITY_H
#define NDS_COMPLEX_EQUALITY_H

#include "ndsift.h"

/* With `negated`, finds where they differ. `value` is an item with no NaN in it. It and the array
 * are in this machine's byte order. */
nds_status nds_hits_equal_complex(const nds_array *array, bool negated, const void *value,
                                  nds_hits **hits, nds_fault *fault);

#endif
