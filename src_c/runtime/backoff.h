/* Backing off after threads have lost time. Callers then work alone for a while, so that on any
 * machine the loss stays a small share of the work. Costs are in the unit of parallel.h. */
#ifndef NDS_BACKOFF_H
#define NDS_BACKOFF_H

#include "runtime/workers.h"

/* Whether a loop of this cost should stay on the calling thread. */
bool nds_is_backing_off(int64_t cost);

/* The thread that has reserved the workers calls this after a loop of so many steps in all. */
void nds_record_shared_work(nds_timing timing, int64_t steps);

/* Any thread calls this for a loop that it runs alone, though the loop is large enough to share. */
void nds_record_work_alone(int64_t cost);

#endif
