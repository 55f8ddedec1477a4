#include "runtime/payoff.h"

#include "runtime/atomic.h"

enum {
    OVERDRAFT_NS = 100000, /* gives sleeping workers a few calls to wake up in */
    REST_PER_LOSS = 24,
    COST_PER_NS = 16,
};

/* Time gained, less time lost. No call counts for more than `largest`, and neither does credit. */
typedef struct {
    int64_t largest;
    int64_t balance;
} account;

/* Past gains may excuse a rare stall, but not a small loss on one call after another. */
static account stalls = {8000000, 0}, wakings = {30000, 0};

static nds_atomic rest; /* the cost still to be done alone; updates that race may be lost */

/* Returns the debt, if that has now fallen due. */
static int64_t enter_gain(account *self, int64_t gain) {
    int64_t balance = nds_min(self->balance + nds_max(gain, -self->largest), self->largest);
    bool due = balance < -OVERDRAFT_NS;
    self->balance = due ? 0 : balance;
    return due ? -balance : 0;
}

/* A call that outlasts the rest is long enough to bear such a loss. */
bool nds_threads_pay(int64_t cost) {
    return cost > nds_atomic_load(&rest);
}

void nds_note_shared_work(nds_effort effort, int64_t steps) {
    if (effort.steps > 0) {
        double alone = (double)effort.working * (double)steps / (double)effort.steps;
        int64_t gain = (int64_t)alone - effort.elapsed;
        int64_t debt = nds_max(enter_gain(&stalls, gain), enter_gain(&wakings, gain));
        nds_atomic_store(&rest, debt * REST_PER_LOSS * COST_PER_NS);
    }
}

void nds_note_lone_work(int64_t cost) {
    int64_t left = nds_atomic_load(&rest);
    if (left > 0) {
        nds_atomic_store(&rest, nds_max(left - cost, 0));
    }
}
