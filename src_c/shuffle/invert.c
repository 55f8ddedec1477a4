/* n values in range are a permutation exactly if writing each one's position leaves no gap. */

#include <string.h>

#include "array/check.h"
#include "array/indices.h"
#include "runtime/parallel.h"
#include "simd/integers.h"

enum { UNSET = -1, AHEAD = 32, COST = 32, CACHED_ITEMS = 1 << 15 };
enum { SLABS_PER_THREAD = 4, SHARED_GRAINS = 8 };

/* The array is a series of slabs. A slab has `inner` permutations of `n` values, interleaved. */
typedef struct {
    nds_view permutations;
    int64_t n;
    int64_t inner;
    int64_t *out;
} invert_job;

static int64_t clear(const void *context, nds_range range) {
    const invert_job *job = context;
    memset(job->out + range.first, UNSET, (size_t)(range.end - range.first) * sizeof *job->out);
    return NDS_NO_FAULT;
}

/* Turns the values from `first` on into places in `out`, and notes where in its lane each stood. */
static void locate(const invert_job *job, int64_t *values, int64_t *positions, int64_t first,
                   int64_t count) {
    int64_t n = job->n, inner = job->inner;
    int64_t lane = first % inner, position = first / inner % n;
    int64_t slab = first - lane - position * inner;
    for (int64_t i = 0; i < count; i++) {
        values[i] = slab + values[i] * inner + lane;
        positions[i] = position;
        if (++lane == inner) {
            lane = 0;
            if (++position == n) {
                position = 0;
                slab += n * inner;
            }
        }
    }
}

/* With `stop_at_repeat`, which needs one thread, a value seen before is a fault too. */
NDS_INLINE int64_t write_positions(const invert_job *job, nds_range range, bool stop_at_repeat) {
    int64_t values[NDS_BATCH], positions[NDS_BATCH];
    bool prefetch = job->n * job->inner > CACHED_ITEMS;
    for (int64_t first = range.first; first < range.end; first += NDS_BATCH) {
        int64_t n = nds_min(NDS_BATCH, range.end - first);
        int64_t fault = nds_read_indices(&job->permutations, first, n, job->n, NDS_STRICT, values);
        if (fault != NDS_NO_FAULT) {
            return fault;
        }
        int64_t start = first % job->n;
        bool one_lane = job->inner == 1 && start + n <= job->n;
        if (!one_lane) {
            locate(job, values, positions, first, n);
        }
        int64_t *lane = job->out + (one_lane ? first - start : 0);
        /* Volatile: threads that meet a repeated value store to one place, and either may win. */
        volatile int64_t *out = lane;
        for (int64_t i = 0; i < n; i++) {
            if (prefetch) {
                NDS_PREFETCH(lane + values[nds_min(i + AHEAD, n - 1)]);
            }
            if (stop_at_repeat && out[values[i]] != UNSET) {
                return first + i;
            }
            out[values[i]] = one_lane ? start + i : positions[i];
        }
    }
    return NDS_NO_FAULT;
}

static int64_t invert(const void *job, nds_range range) {
    return write_positions(job, range, false);
}

/* The whole array is one unit of work. */
static int64_t find_repeat(const void *context, nds_range range) {
    const invert_job *job = context;
    range.end = job->permutations.walk.size;
    return write_positions(job, range, true);
}

static int64_t find_gap(const void *context, nds_range range) {
    const invert_job *job = context;
    bool full =
        NDS_SIMD(integers)->all_below(job->out + range.first, range.end - range.first, job->n);
    return full ? NDS_NO_FAULT : range.first;
}

/* All three steps on a cacheful of slabs at a time. It tells only whether there is a fault. */
static int64_t invert_slabs(const void *context, nds_range slabs) {
    const invert_job *job = context;
    int64_t slab = job->n * job->inner, step = nds_max(CACHED_ITEMS / 16 / slab, 1);
    for (int64_t first = slabs.first; first < slabs.end; first += step) {
        nds_range items = {first * slab, nds_min(first + step, slabs.end) * slab, NULL};
        clear(job, items);
        if (invert(job, items) != NDS_NO_FAULT || find_gap(job, items) != NDS_NO_FAULT) {
            return first;
        }
    }
    return NDS_NO_FAULT;
}

static nds_status invert_lanes(const nds_array *permutations, nds_axes axes, int64_t *out,
                               nds_fault *fault) {
    invert_job job;
    nds_view_init(&job.permutations, permutations);
    int64_t size = job.permutations.walk.size;
    int after = axes.first + axes.count;
    job.n = nds_shape_size(axes.count, permutations->shape + axes.first);
    job.inner = nds_shape_size(permutations->ndim - after, permutations->shape + after);
    job.out = out;
    NDS_REQUIRE(out || size == 0, "out is NULL");
    int64_t slabs = size ? size / (job.n * job.inner) : 0;
    bool many = slabs >= SLABS_PER_THREAD * nds_team_size(size, COST);
    /* Threads that share a small slab would only take its cache lines from each other. */
    if (size > 0 && (many || size <= SHARED_GRAINS * nds_grain() / 8)) {
        int64_t cost = nds_min(size / slabs, INT32_MAX) * COST;
        if (nds_parallel_for(slabs, cost, invert_slabs, &job) == NDS_NO_FAULT) {
            return NDS_OK;
        }
    }
    nds_parallel_for(size, sizeof *out, clear, &job);
    int64_t position = nds_parallel_for(size, COST, invert, &job);
    if (position != NDS_NO_FAULT) {
        return nds_report(position, NDS_OUT_OF_BOUNDS, fault);
    }
    if (nds_parallel_for(size, sizeof *out, find_gap, &job) == NDS_NO_FAULT) {
        return NDS_OK;
    }
    nds_parallel_for(size, sizeof *out, clear, &job);
    return nds_report(nds_parallel_for(1, 0, find_repeat, &job), NDS_REPEATED, fault);
}

nds_status nds_invert_permutation(const nds_array *permutation, int64_t *out, nds_fault *fault) {
    NDS_REQUIRE(nds_holds_integers(permutation), "permutation is not a valid array of integers");
    return invert_lanes(permutation, (nds_axes){0, permutation->ndim}, out, fault);
}

nds_status nds_invert_permutations(const nds_array *permutations, int axis, int64_t *out,
                                   nds_fault *fault) {
    NDS_REQUIRE(nds_holds_integers(permutations), "permutations is not a valid array of integers");
    NDS_REQUIRE(nds_has_axes(permutations, (nds_axes){axis, 1}), "axis is out of range");
    return invert_lanes(permutations, (nds_axes){axis, 1}, out, fault);
}
