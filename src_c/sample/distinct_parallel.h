/* The parallel method of sample/distinct.h. */
#ifndef NDS_DISTINCT_PARALLEL_H
#define NDS_DISTINCT_PARALLEL_H

#include "ndsift.h"

/* Replaces the partners of the first `size` steps by those steps' draws, for size < 2**31. */
nds_status nds_swap_partners_in_parallel(int64_t *partners, int64_t size, int64_t n);

#endif
