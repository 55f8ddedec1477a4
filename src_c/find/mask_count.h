#ifndef NDS_MASK_COUNT_H
#define NDS_MASK_COUNT_H

#include "ndsift.h"

/* nds_hits_count_along() for a bit array (see find/bit_arrays.h) in which `count` bits are set. */
nds_status nds_count_bits(const nds_array *bits, int64_t count, uint64_t reduced,
                          const nds_array *out, nds_fault *fault);

#endif
