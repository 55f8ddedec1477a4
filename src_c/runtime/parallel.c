/* A loop is cut into blocks, which the caller and its helpers share out by work stealing. Each
 * thread takes blocks from the front of its own share, and then from the backs of the others'. So
 * threads seldom fault in the same huge page, and one that is late holds back one block at most. */
#include "runtime/parallel.h"

#include "runtime/atomic.h"
#include "runtime/backoff.h"
#include "runtime/memory.h"
#include "runtime/model.h"
#include "runtime/workers.h"

enum {
    DEFAULT_GRAIN = 256 << 10,
    GRAINS_PER_THREAD = 2,     /* Waking a worker takes about as long as this much work. */
    GRAINS_PER_NEW_WORKER = 8, /* Starting one takes about half as long as this much. */
    GRAINS_IN_BRIEF_WORK = 1024,
    GRAINS_BETWEEN_TRIES = 64,
};

/* Only tests write this, between calls. */
static int64_t grain = DEFAULT_GRAIN;

/* Each thread counts itself here while it is in a loop that is large enough to share. It takes the
 * place of one helper. */
static nds_atomic callers;

typedef struct {
    nds_body body;
    const void *job;
    nds_range range; /* Its scratch is that of thread 0. */
    int64_t cost;
    int64_t scratch_bytes;
} loop;

/* The thread that has reserved the helpers sets all of this before it invites them. */
static struct {
    loop loop;
    int64_t block_units;
    int threads;
    nds_atomic fault; /* Any thread lowers it after a block. */
} current;

/* There is one for each thread, and they are set along with `current`. */
static struct {
    /* The blocks that are left, as end << 32 | first. The owner raises `first`, and a thread that
     * steals lowers `end`. */
    _Alignas(NDS_CACHE_LINE) nds_atomic blocks;
    int found_empty; /* Only the owner uses this, to count the shares that it has found empty. */
} shares[NDS_MAX_THREADS];

int64_t nds_grain(void) {
    return grain;
}

void nds_set_grain(int64_t cost) {
    grain = cost > 0 ? cost : DEFAULT_GRAIN;
}

/* Tests lower the grain to reach the workers, whether those save time or not. */
static bool is_under_test(void) {
    return grain != DEFAULT_GRAIN;
}

static int64_t total_cost(int64_t count, int64_t cost) {
    double total = (double)count * (double)cost;
    return (int64_t)(total < 1e18 ? total : 1e18);
}

static bool is_small(int64_t count, int64_t total) {
    return count < 2 || total < 2 * GRAINS_PER_THREAD * grain;
}

typedef struct {
    int team;  /* The threads that this loop can use. */
    int limit; /* The most threads for all callers together. */
} thread_counts;

static thread_counts count_threads(int64_t count, int64_t cost) {
    int64_t total = total_cost(count, cost);
    int limit = is_small(count, total) ? 1 : nds_get_num_threads();
    if (limit == 1 || (nds_is_backing_off(total) && !is_under_test() && !nds_is_model_on() &&
                       !nds_can_borrow_helpers())) {
        return (thread_counts){1, 1};
    }
    return (thread_counts){(int)nds_min(limit, total / (GRAINS_PER_THREAD * grain)), limit};
}

int nds_team_size(int64_t count, int64_t cost) {
    return count_threads(count, cost).team;
}

static int64_t units_per_block(const loop *self) {
    int64_t units = self->range.end - self->range.first;
    return nds_max(grain / self->cost, nds_ceil_div(units, INT32_MAX));
}

static bool claim_block(int thread, int64_t *block) {
    for (int *empty = &shares[thread].found_empty; *empty < current.threads; ++*empty) {
        nds_atomic *blocks = &shares[(thread + *empty) % current.threads].blocks;
        for (;;) {
            int64_t left = nds_atomic_load(blocks), first = left & UINT32_MAX, end = left >> 32;
            if (first == end) {
                break;
            }
            bool stealing = *empty > 0;
            *block = stealing ? --end : first++;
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
    nds_atomic_lower(&current.fault, current.loop.body(current.loop.job, range));
    return true;
}

static int64_t run_with_helpers(const loop *self, int helpers) {
    int64_t units = self->range.end - self->range.first;
    current.loop = *self;
    current.block_units = units_per_block(self);
    int64_t blocks = nds_ceil_div(units, current.block_units);
    int threads = current.threads = (int)nds_min(helpers + 1, blocks);
    nds_atomic_store(&current.fault, NDS_NO_FAULT);
    for (int thread = 0; thread < threads; thread++) {
        int64_t first = nds_ceil_div(blocks * thread, threads);
        int64_t end = nds_ceil_div(blocks * (thread + 1), threads);
        nds_atomic_store(&shares[thread].blocks, end << 32 | first);
        shares[thread].found_empty = 0;
    }
    bool brief = total_cost(units, self->cost) / threads < GRAINS_IN_BRIEF_WORK * grain;
    nds_share_work((nds_work){run_block, blocks, threads - 1, brief});
    return nds_atomic_load(&current.fault);
}

/* A loop starts only as many workers as its own work repays. The next loop may add to them. */
static int most_new_workers(int64_t total) {
    int64_t repaid = nds_clamp(total / (GRAINS_PER_NEW_WORKER * grain), 1, NDS_MAX_THREADS);
    return is_under_test() ? NDS_MAX_THREADS : (int)repaid;
}

/* While other callers have the workers or the CPUs, this one goes on alone, and keeps trying. */
static int64_t run_in_team(loop rest, thread_counts threads) {
    int64_t fault = NDS_NO_FAULT;
    nds_atomic_add(&callers, 1);
    while (rest.range.first < rest.range.end) {
        int64_t left = rest.range.end - rest.range.first;
        int64_t usable = nds_min(threads.team, left) - 1;
        int helpers = (int)nds_min(usable, threads.limit - nds_atomic_load(&callers));
        if (helpers > 0) {
            helpers = nds_reserve_helpers(helpers, most_new_workers(total_cost(left, rest.cost)));
        }
        if (helpers > 0) {
            fault = nds_min(fault, run_with_helpers(&rest, helpers));
            nds_release_helpers();
            break;
        }
        nds_range piece = rest.range;
        piece.end = piece.first + nds_clamp(GRAINS_BETWEEN_TRIES * grain / rest.cost, 1, left);
        rest.range.first = piece.end;
        fault = nds_min(fault, rest.body(rest.job, piece));
    }
    nds_atomic_add(&callers, -1);
    return fault;
}

static int64_t run(loop self, thread_counts threads) {
    int64_t total = total_cost(self.range.end, self.cost);
    if (!is_small(self.range.end, total)) {
        nds_shorten_backoff(total);
    }
    if (threads.team > 1) {
        return nds_is_model_on() ? nds_model_loop(self.body, self.job, self.range,
                                                  units_per_block(&self), threads.team)
                                 : run_in_team(self, threads);
    }
    return self.range.end > 0 ? self.body(self.job, self.range) : NDS_NO_FAULT;
}

int64_t nds_parallel_for(int64_t count, int64_t cost, nds_body body, const void *job) {
    return run((loop){body, job, {0, count, NULL}, cost, 0}, count_threads(count, cost));
}

nds_status nds_parallel_for_with_scratch(int64_t count, int64_t cost, int64_t scratch_bytes,
                                         nds_body body, const void *job) {
    thread_counts threads = count_threads(count, cost);
    threads.team = (int)nds_clamp(count, 1, threads.team);
    /* The spare cache line prevents false sharing between neighbours. */
    scratch_bytes = (scratch_bytes / NDS_CACHE_LINE + 2) * NDS_CACHE_LINE;
    char *scratch = nds_allocate(threads.team, scratch_bytes);
    if (!scratch) {
        return NDS_NO_MEMORY;
    }
    run((loop){body, job, {0, count, scratch}, cost, scratch_bytes}, threads);
    nds_free(scratch);
    return NDS_OK;
}
