/* The one parallel loop. */
#ifndef NDS_PARALLEL_H
#define NDS_PARALLEL_H

#include "runtime/body.h"

/* Covers units [0, count) and returns the lowest fault. `cost` is one unit's time, as the bytes
 * that could be copied in that time; it decides how many threads help, and never the result. */
int64_t nds_parallel_for(int64_t count, int64_t cost, nds_body body, const void *job);

/* The same, for a body that needs scratch and finds no faults. Fails before any unit runs. */
nds_status nds_parallel_for_with_scratch(int64_t count, int64_t cost, int64_t scratch_bytes,
                                         nds_body body, const void *job);

/* The most threads that this much work would use now, which may be more than `count`. It varies
 * with the load on the machine, and blocks run in any order on any of the threads, so a body must
 * never wait for another. */
int nds_team_size(int64_t count, int64_t cost);

/* The cost of the work that a thread takes at once. */
int64_t nds_grain(void);

/* Tests lower the grain to reach the threaded paths with small inputs; 0 restores it. */
void nds_set_grain(int64_t cost);

#endif
