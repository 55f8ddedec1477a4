/* What Linux says about the threads of this process. A thread is named by its kernel id. */
#ifndef NDS_CENSUS_H
#define NDS_CENSUS_H

#include <stdbool.h>
#include <stdint.h>

int nds_thread_id(void);
int nds_count_process_threads(void);

/* The nanoseconds for which a thread has run, or a negative number if it has ended. */
int64_t nds_cpu_time(int thread);

/* Whether a thread is on a CPU at this instant, and so neither asleep nor waiting for one. */
bool nds_is_running(int thread);

typedef struct {
    int64_t taken_at; /* in the clock ticks by which Linux dates its threads */
    int *threads;
    int count;
    /* How many threads that are no older than `since` are running, apart from the caller and
     * ndsift's workers. */
    int new_and_running;
} nds_census;

/* It lists no thread if it fails. Its `threads` are released with free(). */
nds_census nds_take_census(int64_t since);

bool nds_census_has(const nds_census *census, int thread);

#endif
