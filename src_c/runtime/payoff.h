/* Whether threads have been paying. After they have lost time, callers work alone for a while, so
 * that on any machine the loss stays a small share of the work. Costs are those of parallel.h. */
#ifndef NDS_PAYOFF_H
#define NDS_PAYOFF_H

#include "runtime/workers.h"

bool nds_threads_pay(int64_t cost);

/* For the thread that has reserved the workers, after work of so many steps in all. */
void nds_note_shared_work(nds_effort effort, int64_t steps);

void nds_note_lone_work(int64_t cost);

#endif
