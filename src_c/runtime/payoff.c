#include "runtime/payoff.h"

#include "runtime/atomic.h"

enum {
    MOST_CREDIT_NS = 8000000, /* past gains excuse a rare stall */
    OVERDRAFT_NS = 200000,    /* and workers get a few calls to wake up in */
    LONGEST_LOSS_NS = 8000000,
    REST_PER_LOSS = 24,
    COST_PER_NS = 16,
};

static int64_t balance;
static nds_atomic rest; /* the cost still to be done alone; updates that race may be lost */

/* A call that outlasts the rest is long enough to bear such a loss. */
bool nds_threads_pay(int64_t cost) {
    return cost > nds_atomic_load(&rest);
}

void nds_note_shared_work(nds_effort effort, int64_t steps) {
    if (effort.steps > 0) {
        double alone = (double)effort.working * (double)steps / (double)effort.steps;
        balance =
            nds_clamp(balance + (int64_t)alone - effort.elapsed, -LONGEST_LOSS_NS, MOST_CREDIT_NS);
    }
    bool overdrawn = balance < -OVERDRAFT_NS;
    nds_atomic_store(&rest, overdrawn ? -balance * REST_PER_LOSS * COST_PER_NS : 0);
    balance = overdrawn ? 0 : balance;
}

void nds_note_lone_work(int64_t cost) {
    int64_t left = nds_atomic_load(&rest);
    if (left > 0) {
        nds_atomic_store(&rest, nds_max(left - cost, 0));
    }
}
