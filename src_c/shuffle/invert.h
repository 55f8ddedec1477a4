#ifndef NDS_INVERT_H
#define NDS_INVERT_H

#include "ndsift.h"

/* As nds_invert_permutation(), for each lane along `axis`. `out` is contiguous, with the shape of
 * `permutations`. The fault is the first value out of bounds, or else the first repeat. */
NDS_API nds_status nds_invert_permutations(const nds_array *permutations, int axis, int64_t *out,
                                           nds_fault *fault);

#endif
