/* The threads that help one caller at a time: those of the caller's OpenMP team, if it is spinning
 * (borrow.h), and otherwise the process's one set of workers. */
#ifndef NDS_WORKERS_H
#define NDS_WORKERS_H

#include <stdbool.h>
#include <stdint.h>

/* Reserves helpers for this thread. If there are fewer than `wanted`, it first starts up to
 * `most_new` more workers. Returns how many of those wanted there are. It returns 0, and reserves
 * nothing, if there are none or another thread has them. */
int nds_reserve_helpers(int wanted, int most_new);
void nds_release_helpers(void);

/* Whether this thread could have helpers now that are not our workers. */
bool nds_can_borrow_helpers(void);

typedef struct {
    /* Does a short piece of the work, or returns false since all of it has been taken. The caller
     * is thread 0, and the helpers follow. */
    bool (*step)(int thread);
    int64_t steps;
    int helpers;
    /* The work is over so soon that a worker that lost its CPU within a step would hold it up. */
    bool brief;
} nds_work;

/* Takes steps until none is left. It then waits for the steps that workers have begun, and for all
 * the threads of a borrowed team. */
void nds_share_work(nds_work work);

#endif
