/* How many threads a call may use. */
#include "runtime/threads.h"

#include <stdlib.h>

#include "ndsift.h"
#include "runtime/atomic.h"
#include "runtime/cpus.h"
#include "runtime/host.h"
#include "runtime/system.h"

#ifdef _OPENMP
#include <omp.h>
#endif

static nds_atomic chosen_count; /* Any thread may set it, at any time. */
static nds_thread_flag works_alone;
static nds_limits at_load; /* It is written once, when the library is loaded. */

static int openmp_count(void) {
#ifdef _OPENMP
    return omp_get_max_threads();
#else
    return 0;
#endif
}

NDS_ON_LOAD(read_host_limits) {
    nds_watch_forks();
    const char *count = getenv("OMP_NUM_THREADS");
    at_load.environment = count ? (int)nds_clamp(strtol(count, NULL, 10), 0, NDS_MAX_THREADS) : 0;
    at_load.openmp_missed_it = at_load.environment && at_load.environment != openmp_count();
    at_load.quota = nds_cpu_quota("");
}

static nds_decision at_most(nds_decision best, int limit, const char *reason) {
    return limit > 0 && limit < best.count ? (nds_decision){limit, reason} : best;
}

nds_decision nds_default_threads(nds_limits limits) {
    nds_decision best = {NDS_MAX_THREADS, "the most that ndsift can use"};
    if (limits.openmp_missed_it) {
        /* OpenMP's count is then its default, unless somebody has lowered it. */
        best = at_most(best, limits.environment, "OMP_NUM_THREADS");
        return at_most(best, limits.openmp < limits.cpus ? limits.openmp : 0, "the OpenMP setting");
    }
    best = at_most(best, limits.openmp, "the OpenMP setting");
    if (limits.environment) {
        return best;
    }
    best = at_most(best, limits.cpus, "the CPU affinity");
    return at_most(best, limits.quota, "the cgroup CPU quota");
}

static nds_decision asked_for(void) {
    int count = (int)nds_atomic_load(&chosen_count);
    if (count > 0) {
        return (nds_decision){count, "set_num_threads"};
    }
    /* Read on each call, so that threadpoolctl and a change of affinity work. */
    nds_limits limits = at_load;
    limits.openmp = openmp_count();
    limits.cpus = nds_count_cpus();
    return nds_default_threads(limits);
}

static nds_decision decide(void) {
    /* Its siblings fill the CPUs, and it may have inherited locks that will never be released. */
    if (nds_is_forked_child()) {
        return (nds_decision){1, "this process is a forked child"};
    }
    if (nds_get_thread_flag(&works_alone)) {
        return (nds_decision){1, "this thread is running a Dask task"};
    }
    if (!nds_hold_exit()) {
        return (nds_decision){1, "this process is ending"};
    }
    nds_decision best = asked_for();
#ifdef _OPENMP
    best = at_most(best, omp_in_parallel() ? 1 : 0, "this thread is in a parallel region");
#if _OPENMP >= 200805
    best = at_most(best, omp_get_thread_limit(), "OMP_THREAD_LIMIT");
#endif
#endif
    nds_allow_exit();
    return best;
}

void nds_set_num_threads(int count) {
    nds_atomic_store(&chosen_count, nds_clamp(count, 0, NDS_MAX_THREADS));
}

void nds_work_alone(bool alone) {
    nds_set_thread_flag(&works_alone, alone);
}

int nds_get_num_threads(void) {
    return decide().count;
}

const char *nds_thread_reason(void) {
    return decide().reason;
}

int nds_openmp_version(void) {
#ifdef _OPENMP
    return _OPENMP;
#else
    return 0;
#endif
}
