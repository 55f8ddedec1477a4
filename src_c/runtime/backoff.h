/* Backing off after our workers have lost time. Callers then work alone for a while, so that on any
 * machine the loss stays a small share of the work. Costs are in the unit of parallel.h. */
#ifndef NDS_BACKOFF_H
#define NDS_BACKOFF_H

#include "runtime/timing.h"

/* Whether a loop of this cost should stay on the calling thread. */
bool nds_is_backing_off(int64_t cost);

/* The thread that has reserved the helpers calls this after a loop on the workers. */
void nds_record_shared_work(nds_timing timing);

/* Any thread calls this before a loop that is large enough to share. */
void nds_shorten_backoff(int64_t cost);

#endif
