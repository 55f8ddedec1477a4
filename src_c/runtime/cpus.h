/* Where the workers run, and at what priority. */
#ifndef NDS_CPUS_H
#define NDS_CPUS_H

#include <stdint.h>

/* Counts the CPUs of this thread's affinity, or those of all OpenMP's places if it binds threads.
 */
int nds_count_cpus(void);

/* One thread at a time publishes its affinity, and each worker takes it on when it next follows.
 * `version` is the worker's own record of what it has followed, and starts at 0. */
void nds_publish_affinity(void);
void nds_follow_affinity(int64_t *version);

/* A higher niceness is a lower priority. The process's is that of its main thread. Both are 0 on
 * systems where a thread does not inherit one. */
int nds_thread_niceness(void);
int nds_process_niceness(void);

/* Gives this thread the process's priority, if the system allows that, and makes it preempt no
 * other thread when it wakes. */
void nds_take_worker_scheduling(void);

#endif
