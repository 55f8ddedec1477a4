#include "runtime/backoff.h"

#include "runtime/atomic.h"

enum {
    TOLERATED_LOSS_NS = 100000, /* This gives sleeping workers a few calls in which to wake. */
    BACKOFF_PER_LOSS = 24,
    COST_PER_NS = 16,
};

/* A running sum of the time that threads have gained, less the time that they have lost. Neither
 * one call's loss nor the sum's gain counts for more than `limit`. */
typedef struct {
    int64_t limit;
    int64_t total;
} net_gain;

/* Past gains may excuse a rare stall, but not a small loss on one call after another, so there are
 * two sums. Only the thread that has reserved the helpers reads or writes them. */
static net_gain long_term = {8000000, 0}, short_term = {30000, 0};

/* The cost that callers must still do alone. The thread that has reserved the helpers sets it, and
 * any caller lowers it. An update that is lost in a race only changes the length of one backoff. */
static nds_atomic backoff_left;

/* Returns the loss so far and starts afresh, if that loss is too much. Otherwise returns 0. */
static int64_t add_gain(net_gain *self, int64_t gain) {
    int64_t total = nds_min(self->total + nds_max(gain, -self->limit), self->limit);
    bool too_much = total < -TOLERATED_LOSS_NS;
    self->total = too_much ? 0 : total;
    return too_much ? -total : 0;
}

/* A loop that outlasts the backoff is long enough to bear such a loss again. */
bool nds_is_backing_off(int64_t cost) {
    return cost <= nds_atomic_load(&backoff_left);
}

void nds_record_shared_work(nds_timing timing) {
    if (timing.alone > 0) {
        int64_t gain = timing.alone - timing.elapsed;
        int64_t loss = nds_max(add_gain(&long_term, gain), add_gain(&short_term, gain));
        nds_atomic_store(&backoff_left, loss * BACKOFF_PER_LOSS * COST_PER_NS);
    }
}

void nds_shorten_backoff(int64_t cost) {
    int64_t left = nds_atomic_load(&backoff_left);
    if (left > 0) {
        nds_atomic_store(&backoff_left, nds_max(left - cost, 0));
    }
}
