/* Start-up, and how many threads a call may use. */
#include <stdlib.h>

#include "ndsift.h"
#include "runtime/compiler.h"
#include "runtime/host.h"
#include "simd/simd.h"

#ifdef _OPENMP
#include <omp.h>
#endif

typedef struct {
    int count;
    const char *reason;
} decision;

static volatile int chosen_count;
static int cpu_quota;

nds_status nds_init(void) {
    nds_watch_forks();
    const char *from_environment = getenv("OMP_NUM_THREADS");
    cpu_quota = from_environment && *from_environment ? 0 : nds_cpu_quota("");
    return nds_simd_init();
}

static decision decide(void) {
#ifdef _OPENMP
    /* libgomp's threads do not survive a fork, and it would wait for them for ever. */
    if (nds_is_forked_child()) {
        return (decision){1, "this process is a forked child, where OpenMP can hang"};
    }
    int count = chosen_count;
    if (count > 0) {
        return (decision){count, "set_num_threads"};
    }
    /* Read on each call, so that threadpoolctl works. Any count but the CPUs' was a choice. */
    count = omp_get_max_threads();
    if (cpu_quota > 0 && cpu_quota < count && count >= omp_get_num_procs()) {
        return (decision){cpu_quota, "the cgroup CPU quota"};
    }
    return (decision){(int)nds_min(count, NDS_MAX_THREADS), "the OpenMP setting"};
#else
    return (decision){1, "this build has no OpenMP"};
#endif
}

void nds_set_num_threads(int count) {
    chosen_count = (int)nds_clamp(count, 0, NDS_MAX_THREADS);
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
