#include "runtime/model.h"

#include "runtime/system.h"
#include "runtime/threads.h"

/* What a loop is charged for waking a team and waiting for it. */
enum { WAKE_AND_WAIT_NS = 10000 };

/* Only the benchmark's one thread writes these. */
static struct {
    bool on;
    int64_t saved_ns;
    int64_t busy_ns[NDS_MAX_THREADS];
} model;

void nds_start_model(void) {
    model.on = true;
    model.saved_ns = 0;
}

int64_t nds_stop_model(void) {
    model.on = false;
    return model.saved_ns;
}

bool nds_is_model_on(void) {
    return model.on;
}

/* `busy_ns` is a binary min-heap, so its root is the thread that is free first. */
static void charge_first_free_thread(int64_t ns, int threads) {
    int64_t *heap = model.busy_ns, busy = heap[0] + ns;
    int at = 0;
    for (int child; (child = 2 * at + 1) < threads; at = child) {
        child += child + 1 < threads && heap[child + 1] < heap[child];
        if (heap[child] >= busy) {
            break;
        }
        heap[at] = heap[child];
    }
    heap[at] = busy;
}

/* This is greedy list scheduling, which is close to what work stealing achieves. */
int64_t nds_model_loop(nds_body body, const void *job, nds_range range, int64_t block_units,
                       int threads) {
    int64_t start = nds_nanoseconds(), fault = NDS_NO_FAULT, slowest = 0;
    for (int thread = 0; thread < threads; thread++) {
        model.busy_ns[thread] = 0;
    }
    /* As in a real team, a loop within a block gets no helpers. */
    nds_work_alone(true);
    for (nds_range block = range; block.first < range.end; block.first = block.end) {
        block.end = block.first + nds_min(block_units, range.end - block.first);
        int64_t begun = nds_nanoseconds();
        fault = nds_min(fault, body(job, block));
        charge_first_free_thread(nds_nanoseconds() - begun, threads);
    }
    nds_work_alone(false);
    for (int thread = 0; thread < threads; thread++) {
        slowest = nds_max(slowest, model.busy_ns[thread]);
    }
    model.saved_ns += nds_nanoseconds() - start - slowest - WAKE_AND_WAIT_NS;
    return fault;
}
