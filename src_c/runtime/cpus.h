/* The CPUs that a call may use, and keeping the workers on them. */
#ifndef NDS_CPUS_H
#define NDS_CPUS_H

/* Those of the calling thread's affinity; or of all OpenMP's places, if it binds threads. */
int nds_count_cpus(void);

/* One thread at a time publishes its CPUs, and each worker moves there when it next follows. */
void nds_publish_cpus(void);
void nds_follow_cpus(void);

/* Runs `serve` as a thread whose waking takes no CPU from another. The thread's settings are then
 * restored, since OpenMP may lend it to someone else. */
void nds_run_as_guest(void (*serve)(int number), int number);

#endif
