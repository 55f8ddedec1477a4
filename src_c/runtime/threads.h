#ifndef NDS_THREADS_H
#define NDS_THREADS_H

#include <stdbool.h>

typedef struct {
    int count;
    const char *reason;
} nds_decision;

typedef struct {
    int openmp; /* its count for this thread, or 0 in a build without it */
    int cpus;
    int quota;             /* 0 for none */
    int environment;       /* OMP_NUM_THREADS, or 0 */
    bool openmp_missed_it; /* the variable was set after another library had loaded OpenMP */
} nds_limits;

nds_decision nds_default_threads(nds_limits limits);

/* While `alone`, this thread's calls get no helpers: another scheduler is filling the CPUs. */
void nds_work_alone(bool alone);

/* What decided nds_get_num_threads(), in words. */
const char *nds_thread_reason(void);

/* The OpenMP version as yyyymm, or 0 in a build without it. */
int nds_openmp_version(void);

#endif
