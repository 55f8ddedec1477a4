/* The process's one set of workers, who help one caller at a time. */
#ifndef NDS_WORKERS_H
#define NDS_WORKERS_H

#include <stdbool.h>
#include <stdint.h>

/* Reserves the workers for this thread, after starting them if there are fewer than `wanted`.
 * Returns how many there are; or 0, with nothing reserved, if another thread has them. */
int nds_reserve_workers(int wanted);
void nds_release_workers(void);

typedef struct {
    /* Does a short piece of the work, or returns false since all of it has been taken. The caller
     * is thread 0, and the helpers follow. */
    bool (*step)(int thread);
    int helpers;
    bool brief; /* over so soon that a helper who lost its CPU within a step would hold it up */
} nds_work;

/* The caller's part in some work. Times are in nanoseconds. */
typedef struct {
    int64_t steps;
    int64_t working;
    int64_t elapsed; /* with the waking of helpers, and the wait for them */
} nds_effort;

/* Takes steps until none is left, and waits only for those that helpers have begun. */
nds_effort nds_share_work(nds_work work);

#endif
