/* Borrowing the calling thread's OpenMP team. After each region of torch, numba or the program, its
 * threads spin for some milliseconds, and our workers get no CPU. So while they spin, they do the
 * work. Only the thread that has reserved the helpers may call these. */
#ifndef NDS_BORROW_H
#define NDS_BORROW_H

#include "runtime/timing.h"

/* Returns how many other threads a spinning team has, or 0. It may first search for one. */
int nds_borrow_team(void);

/* Runs `part` on every thread of that team, with its number. The caller is number 0. */
void nds_run_on_borrowed_team(void (*part)(int number));

/* After a loop on the team, and after a loop on our own `workers` alone. */
void nds_record_borrowed_work(nds_timing timing);
void nds_record_workers_delay(nds_timing timing, int workers);

/* Tests borrow any team that the caller has, whether it is spinning or not, and count the loops. */
void nds_set_eager_borrowing(bool eager);
int64_t nds_count_borrowed_loops(void);

#endif
