#include "runtime/parallel.h"

#include "runtime/atomic.h"
#include "runtime/memory.h"
#include "runtime/payoff.h"
#include "runtime/workers.h"

enum {
    DEFAULT_GRAIN = 256 << 10,
    GRAINS_PER_THREAD = 2, /* waking one takes about as long as copying so many */
    GRAINS_IN_BRIEF_WORK = 1024,
    GRAINS_BETWEEN_TRIES = 64,
};

static int64_t grain = DEFAULT_GRAIN;

/* Threads that are in a loop large enough to share. Each takes the place of one helper. */
static nds_atomic callers;

typedef struct {
    nds_body body;
    const void *job;
    nds_range range; /* with the scratch of thread 0 */
    int64_t cost;
    int64_t scratch_bytes;
} loop;

/* These belong to whoever has reserved the workers. Each thread takes blocks from the front of its
 * own share, and then from the backs of the others'. So threads seldom fault in the same huge page,
 * and one that is late or stopped holds back a single block at most. */
static struct {
    loop loop;
    int64_t block_units;
    int threads;
    nds_atomic fault;
} current;

static struct {
    _Alignas(NDS_CACHE_LINE) nds_atomic blocks; /* end << 32 | first */
    int emptied;                                /* shares that its thread has found empty */
} shares[NDS_MAX_THREADS];

int64_t nds_grain(void) {
    return grain;
}

void nds_set_grain(int64_t cost) {
    grain = cost > 0 ? cost : DEFAULT_GRAIN;
}

static int64_t total_cost(int64_t count, int64_t cost) {
    double total = (double)count * (double)cost;
    return (int64_t)(total < 1e18 ? total : 1e18);
}

static bool is_small(int64_t count, int64_t total) {
    return count < 2 || total < 2 * GRAINS_PER_THREAD * grain;
}

typedef struct {
    int team;
    int limit; /* on the threads of all callers together */
} staffing;

static staffing staff(int64_t count, int64_t cost) {
    int64_t total = total_cost(count, cost);
    /* Tests lower the grain to reach the workers, whether they pay or not. */
    if (is_small(count, total) || (grain == DEFAULT_GRAIN && !nds_threads_pay(total))) {
        return (staffing){1, 1};
    }
    int limit = nds_get_num_threads();
    return (staffing){(int)nds_min(limit, total / (GRAINS_PER_THREAD * grain)), limit};
}

int nds_team_size(int64_t count, int64_t cost) {
    return staff(count, cost).team;
}

static bool claim_block(int thread, int64_t *block) {
    for (int *emptied = &shares[thread].emptied; *emptied < current.threads; ++*emptied) {
        nds_atomic *blocks = &shares[(thread + *emptied) % current.threads].blocks;
        for (;;) {
            int64_t left = nds_atomic_load(blocks), first = left & UINT32_MAX, end = left >> 32;
            if (first == end) {
                break;
            }
            *block = *emptied ? --end : first++;
            if (nds_atomic_replace(blocks, left, end << 32 | first)) {
                return true;
            }
        }
    }
    return false;
}

static bool run_block(int thread) {
    int64_t block;
    if (!claim_block(thread, &block)) {
        return false;
    }
    nds_range range = current.loop.range;
    range.first += block * current.block_units;
    range.end = range.first + nds_min(current.block_units, range.end - range.first);
    range.scratch = range.scratch ? range.scratch + thread * current.loop.scratch_bytes : NULL;
    int64_t fault = current.loop.body(current.loop.job, range), lowest;
    do {
        lowest = nds_atomic_load(&current.fault);
    } while (fault < lowest && !nds_atomic_replace(&current.fault, lowest, fault));
    return true;
}

static int64_t run_with_helpers(const loop *self, int helpers) {
    int64_t units = self->range.end - self->range.first;
    current.loop = *self;
    current.block_units = nds_max(grain / self->cost, nds_ceil_div(units, INT32_MAX));
    int64_t blocks = nds_ceil_div(units, current.block_units);
    int threads = current.threads = (int)nds_min(helpers + 1, blocks);
    nds_atomic_store(&current.fault, NDS_NO_FAULT);
    for (int thread = 0; thread < threads; thread++) {
        int64_t first = nds_ceil_div(blocks * thread, threads);
        int64_t end = nds_ceil_div(blocks * (thread + 1), threads);
        nds_atomic_store(&shares[thread].blocks, end << 32 | first);
        shares[thread].emptied = 0;
    }
    bool brief = total_cost(units, self->cost) / threads < GRAINS_IN_BRIEF_WORK * grain;
    nds_note_shared_work(nds_share_work((nds_work){run_block, threads - 1, brief}), blocks);
    return nds_atomic_load(&current.fault);
}

/* While other callers have the workers or the CPUs, this one goes on alone, and keeps trying. */
static int64_t run_in_team(loop rest, staffing threads) {
    int64_t fault = NDS_NO_FAULT;
    nds_atomic_add(&callers, 1);
    while (rest.range.first < rest.range.end) {
        int64_t helpers = nds_min(threads.team - 1, threads.limit - nds_atomic_load(&callers));
        int workers = helpers > 0 ? nds_reserve_workers(threads.limit - 1) : 0;
        if (workers > 0) {
            fault = nds_min(fault, run_with_helpers(&rest, (int)nds_min(helpers, workers)));
            nds_release_workers();
            break;
        }
        nds_range piece = rest.range;
        int64_t units = nds_max(GRAINS_BETWEEN_TRIES * grain / rest.cost, 1);
        piece.end = rest.range.first = piece.first + nds_min(units, piece.end - piece.first);
        fault = nds_min(fault, rest.body(rest.job, piece));
    }
    nds_atomic_add(&callers, -1);
    return fault;
}

static int64_t run(loop self, staffing threads) {
    if (threads.team > 1) {
        return run_in_team(self, threads);
    }
    int64_t total = total_cost(self.range.end, self.cost);
    if (!is_small(self.range.end, total)) {
        nds_note_lone_work(total);
    }
    return self.range.end > 0 ? self.body(self.job, self.range) : NDS_NO_FAULT;
}

int64_t nds_parallel_for(int64_t count, int64_t cost, nds_body body, const void *job) {
    return run((loop){body, job, {0, count, NULL}, cost, 0}, staff(count, cost));
}

nds_status nds_parallel_for_with_scratch(int64_t count, int64_t cost, int64_t scratch_bytes,
                                         nds_body body, const void *job) {
    staffing threads = staff(count, cost);
    threads.team = (int)nds_clamp(count, 1, threads.team);
    /* The spare line keeps neighbours from sharing one. */
    scratch_bytes = (scratch_bytes / NDS_CACHE_LINE + 2) * NDS_CACHE_LINE;
    char *scratch = nds_allocate(threads.team, scratch_bytes);
    if (!scratch) {
        return NDS_NO_MEMORY;
    }
    run((loop){body, job, {0, count, scratch}, cost, scratch_bytes}, threads);
    nds_free(scratch);
    return NDS_OK;
}
