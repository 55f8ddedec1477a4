/* n values in range are a permutation exactly if writing each one's position leaves no gap. */
#include <string.h>

#include "array/check.h"
#include "array/indices.h"
#include "runtime/parallel.h"
#include "simd/simd.h"

enum { UNSET = -1, AHEAD = 32 };

typedef struct {
    nds_view permutation;
    int64_t n;
    int64_t *out;
} invert_job;

static int64_t clear(const void *context, nds_range range) {
    const invert_job *job = context;
    memset(job->out + range.first, UNSET, (size_t)(range.end - range.first) * sizeof *job->out);
    return NDS_NO_FAULT;
}

/* With `stop_at_repeat`, which needs one thread, a value seen before is a fault too. */
NDS_INLINE int64_t write_positions(const invert_job *job, nds_range range, bool stop_at_repeat) {
    int64_t values[NDS_BATCH];
    /* Volatile: threads that meet a repeated value store to one place, and either may win. */
    volatile int64_t *out = job->out;
    for (int64_t first = range.first; first < range.end; first += NDS_BATCH) {
        int64_t n = nds_min(NDS_BATCH, range.end - first);
        int64_t fault = nds_read_indices(&job->permutation, first, n, job->n, NDS_STRICT, values);
        if (fault != NDS_NO_FAULT) {
            return fault;
        }
        for (int64_t i = 0; i < n; i++) {
            NDS_PREFETCH(job->out + values[nds_min(i + AHEAD, n - 1)]);
            if (stop_at_repeat && out[values[i]] != UNSET) {
                return first + i;
            }
            out[values[i]] = first + i;
        }
    }
    return NDS_NO_FAULT;
}

static int64_t invert(const void *job, nds_range range) {
    return write_positions(job, range, false);
}

static int64_t find_gap(const void *context, nds_range range) {
    const invert_job *job = context;
    bool full = nds_simd->all_below(job->out + range.first, range.end - range.first, job->n);
    return full ? NDS_NO_FAULT : range.first;
}

nds_status nds_invert_permutation(const nds_array *permutation, int64_t *out, nds_fault *fault) {
    NDS_REQUIRE(nds_holds_integers(permutation), "permutation is not a valid array of integers");
    invert_job job;
    nds_view_init(&job.permutation, permutation);
    job.n = job.permutation.walk.size;
    job.out = out;
    NDS_REQUIRE(out || job.n == 0, "out is NULL");
    nds_parallel_for(job.n, sizeof *out, clear, &job);
    int64_t position = nds_parallel_for(job.n, 32, invert, &job);
    if (position != NDS_NO_FAULT) {
        return nds_report(position, NDS_OUT_OF_BOUNDS, fault);
    }
    if (nds_parallel_for(job.n, sizeof *out, find_gap, &job) == NDS_NO_FAULT) {
        return NDS_OK;
    }
    nds_parallel_for(job.n, sizeof *out, clear, &job);
    return nds_report(write_positions(&job, (nds_range){0, job.n, NULL}, true), NDS_REPEATED,
                      fault);
}
