/* The process's one set of workers, which help one caller at a time. A worker that takes part in a
 * piece of work is one of its helpers. */
#ifndef NDS_WORKERS_H
#define NDS_WORKERS_H

#include <stdbool.h>
#include <stdint.h>

/* Reserves the workers for this thread. If there are fewer than `wanted`, it first starts up to
 * `most_new` more. Returns how many of those wanted there are. It returns 0, and reserves nothing,
 * if there are none or another thread has them. */
int nds_reserve_workers(int wanted, int most_new);
void nds_release_workers(void);

typedef struct {
    /* Does a short piece of the work, or returns false since all of it has been taken. The caller
     * is thread 0, and the helpers follow. */
    bool (*step)(int thread);
    int helpers;
    /* The work is over so soon that a helper that lost its CPU within a step would hold it up. */
    bool brief;
} nds_work;

/* The caller's own part in some work. Times are in nanoseconds. */
typedef struct {
    int64_t steps;
    int64_t working;
    int64_t elapsed; /* This includes the waking of helpers, and the wait for them. */
} nds_timing;

/* Takes steps until none is left, and then waits only for those that helpers have begun. */
nds_timing nds_share_work(nds_work work);

#endif
