/* Runs a reducer over any set of an array's axes, on every thread. */
#ifndef NDS_REDUCE_H
#define NDS_REDUCE_H

#include "array/walk.h"
#include "find/reducer.h"

/* Checks `reduced` and `out` as nds_count_nonzero() describes them, for a valid array. */
nds_status nds_check_reduction(const nds_array *array, uint64_t reduced, const nds_array *out,
                               nds_fault *fault);

nds_status nds_reduce(const nds_array *array, uint64_t reduced, nds_reducer *reducer,
                      const nds_array *out);

#endif
