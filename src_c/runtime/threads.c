/* How many threads a call may use. */
#include "runtime/threads.h"

#include <stdlib.h>

#include "ndsift.h"
#include "runtime/compiler.h"
#include "runtime/host.h"

#ifdef _OPENMP
#include <omp.h>
#endif

static volatile int chosen_count;
static NDS_THREAD_LOCAL bool works_alone;
static bool environment_chose;
static int cpu_quota;

NDS_ON_LOAD(read_host_limits) {
    nds_watch_forks();
    const char *count = getenv("OMP_NUM_THREADS");
    environment_chose = count && *count;
    cpu_quota = nds_cpu_quota("");
}

nds_decision nds_default_threads(nds_limits limits) {
    nds_decision best = {(int)nds_min(limits.openmp, NDS_MAX_THREADS), "the OpenMP setting"};
    if (limits.chosen_by_environment) {
        return best;
    }
    if (limits.cpus < best.count) {
        best = (nds_decision){limits.cpus, "the CPU affinity"};
    }
    if (limits.quota > 0 && limits.quota < best.count) {
        best = (nds_decision){limits.quota, "the cgroup CPU quota"};
    }
    return best;
}

static nds_decision decide(void) {
#ifdef _OPENMP
    /* libgomp's threads do not survive a fork, and it would wait for them for ever. */
    if (nds_is_forked_child()) {
        return (nds_decision){1, "this process is a forked child, where OpenMP can hang"};
    }
    if (works_alone) {
        return (nds_decision){1, "this thread is running a Dask task"};
    }
    int count = chosen_count;
    if (count > 0) {
        return (nds_decision){count, "set_num_threads"};
    }
    /* Read on each call, so that threadpoolctl and a change of affinity work. */
    return nds_default_threads(
        (nds_limits){omp_get_max_threads(), omp_get_num_procs(), cpu_quota, environment_chose});
#else
    return (nds_decision){1, "this build has no OpenMP"};
#endif
}

void nds_set_num_threads(int count) {
    chosen_count = (int)nds_clamp(count, 0, NDS_MAX_THREADS);
}

void nds_work_alone(bool alone) {
    works_alone = alone;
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
