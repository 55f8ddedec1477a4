#include "runtime/parallel.h"

#include "runtime/host.h"
#include "runtime/memory.h"

#ifdef _OPENMP
#include <omp.h>
#endif

/* Waking a sleeping team takes about as long as copying a few grains. */
enum { DEFAULT_GRAIN = 256 << 10, GRAINS_WORTH_A_TEAM = 4 };

static int64_t grain = DEFAULT_GRAIN;

int64_t nds_grain(void) {
    return grain;
}

void nds_set_grain(int64_t cost) {
    grain = cost > 0 ? cost : DEFAULT_GRAIN;
}

/* All threads or one: libgomp ends and restarts threads whenever the team's size changes. */
int nds_team_size(int64_t count, int64_t cost) {
    bool small = count < 2 || (double)count * (double)cost < (double)grain * GRAINS_WORTH_A_TEAM;
    return small ? 1 : nds_get_num_threads();
}

static int64_t run(int team, nds_range all, int64_t cost, int64_t scratch_bytes, nds_body body,
                   const void *job) {
#ifdef _OPENMP
    if (team > 1 && nds_can_start_team(team)) {
        int64_t units = nds_max(grain / nds_max(cost, 1), 1);
        int64_t blocks = nds_ceil_div(all.end, units);
        int64_t block, lowest[NDS_MAX_THREADS];
        for (int thread = 0; thread < team; thread++) {
            lowest[thread] = NDS_NO_FAULT;
        }
        /* Guided: threads get long stretches, so they seldom fault in the same huge page, and a
         * late thread's share is taken over by the others. */
#pragma omp parallel for schedule(guided) num_threads(team)
        for (block = 0; block < blocks; block++) {
            int64_t first = block * units, thread = omp_get_thread_num();
            char *scratch = all.scratch ? all.scratch + thread * scratch_bytes : NULL;
            int64_t fault =
                body(job, (nds_range){first, first + nds_min(units, all.end - first), scratch});
            if (fault < lowest[thread]) {
                lowest[thread] = fault;
            }
        }
        for (int thread = 1; thread < team; thread++) {
            lowest[0] = nds_min(lowest[0], lowest[thread]);
        }
        return lowest[0];
    }
#else
    (void)team, (void)cost, (void)scratch_bytes;
#endif
    return all.end > 0 ? body(job, all) : NDS_NO_FAULT;
}

int64_t nds_parallel_for(int64_t count, int64_t cost, nds_body body, const void *job) {
    return run(nds_team_size(count, cost), (nds_range){0, count, NULL}, cost, 0, body, job);
}

nds_status nds_parallel_for_with_scratch(int64_t count, int64_t cost, int64_t scratch_bytes,
                                         nds_body body, const void *job) {
    int team = nds_team_size(count, cost);
    /* The spare line keeps neighbours from sharing one. */
    scratch_bytes = (scratch_bytes / NDS_CACHE_LINE + 2) * NDS_CACHE_LINE;
    char *scratch = nds_allocate(team, scratch_bytes);
    if (!scratch) {
        return NDS_NO_MEMORY;
    }
    run(team, (nds_range){0, count, scratch}, cost, scratch_bytes, body, job);
    nds_free(scratch);
    return NDS_OK;
}
