#include "runtime/workers.h"

#include <fenv.h>

#include "ndsift.h"
#include "runtime/atomic.h"
#include "runtime/cpus.h"
#include "runtime/host.h"
#include "runtime/system.h"
#include "runtime/team.h"
#include "runtime/threads.h"

enum {
    /* A worker stays awake for the next loop: for half as long as it has worked, within these. */
    LINGER_NS = 30000,
    MOST_LINGER_NS = 150000,
    SPIN_NS = 5000,       /* after which it lingers only on a CPU that nobody else wants */
    TURN_NS = 400000,     /* well within any scheduler's time slice */
    PATIENCE_NS = 100000, /* the caller spins for a helper's last step, and then sleeps */
    IDLE_SECONDS = 3,     /* after which the workers end */
};

/* The door holds two flags, and the number of helpers inside. Only they may read the work. */
enum { OPEN = 1, CALLER_ASLEEP = 2, ONE_INSIDE = 4 };

static struct {
    _Alignas(NDS_CACHE_LINE) nds_atomic door;
    nds_atomic invited, woken, ending;
    nds_work work;
    fenv_t rounding;
    nds_event emptied;
} shared;

static struct {
    _Alignas(NDS_CACHE_LINE) nds_atomic asleep;
    nds_event alarm;
} workers[NDS_MAX_THREADS];

/* Whoever sets `reserved` owns the rest. Nobody ever waits for it. */
static struct {
    nds_atomic reserved;
    int asked, started;
    int64_t retry_at;
} roster;

static void wake(int64_t worker) {
    if (nds_atomic_load(&workers[worker].asleep) &&
        nds_atomic_replace(&workers[worker].asleep, true, false)) {
        nds_event_set(&workers[worker].alarm);
    }
}

/* Everyone at work wakes two more before each step, so no thread pays for waking them all. */
static void wake_others(void) {
    for (int i = 0; i < 2 && nds_atomic_load(&shared.woken) < shared.work.helpers; i++) {
        int64_t worker = nds_atomic_add(&shared.woken, 1);
        if (worker < shared.work.helpers) {
            wake(worker);
        }
    }
}

static void close_door(void) {
    int64_t door;
    do {
        door = nds_atomic_load(&shared.door);
    } while ((door & OPEN) && !nds_atomic_replace(&shared.door, door, door - OPEN));
}

static bool enter(void) {
    for (int64_t door; (door = nds_atomic_load(&shared.door)) & OPEN;) {
        if (nds_atomic_replace(&shared.door, door, door + ONE_INSIDE)) {
            return true;
        }
    }
    return false;
}

static void leave(void) {
    if (nds_atomic_add(&shared.door, -ONE_INSIDE) == ONE_INSIDE + CALLER_ASLEEP) {
        nds_event_set(&shared.emptied);
    }
}

static bool is_invited(int worker) {
    return (nds_atomic_load(&shared.door) & OPEN) && worker < nds_atomic_load(&shared.invited);
}

static void help(int worker, int64_t turn_end) {
    fesetenv(&shared.rounding);
    do {
        wake_others();
        if (!shared.work.step(worker + 1)) {
            close_door();
            return;
        }
    } while (!shared.work.brief || nds_nanoseconds() < turn_end);
}

static void tell_workers_to_end(void) {
    nds_atomic_store(&shared.ending, true);
    for (int worker = 0; worker < roster.started; worker++) {
        wake(worker);
    }
}

/* Idle threads would keep a process alive after its own have ended. The first worker is invited to
 * all work, so it keeps the time. */
static void sleep_until_needed(int worker) {
    nds_atomic_store(&workers[worker].asleep, true);
    bool needed = is_invited(worker) || nds_atomic_load(&shared.ending) ||
                  nds_event_wait(&workers[worker].alarm, worker ? NDS_FOR_EVER : IDLE_SECONDS);
    nds_atomic_store(&workers[worker].asleep, false);
    if (!needed && nds_atomic_replace(&roster.reserved, false, true)) {
        tell_workers_to_end();
        nds_release_workers();
    }
}

/* Between turns a worker offers up its CPU. Where that is contended, it so gives way while it holds
 * nothing, before the scheduler would stop it within a step. */
static void serve(int worker) {
    int64_t awake_until = 0, spin_until = 0, turn_end = 0;
    while (!nds_atomic_load(&shared.ending)) {
        int64_t now = nds_nanoseconds();
        bool invited = is_invited(worker);
        if (!invited && now >= awake_until) {
            sleep_until_needed(worker);
            now = nds_nanoseconds();
            awake_until = now + LINGER_NS;
            turn_end = now + TURN_NS;
        } else if (now >= turn_end || (!invited && now >= spin_until)) {
            nds_yield();
            turn_end = nds_nanoseconds() + TURN_NS;
        } else if (invited) {
            nds_follow_cpus();
            if (enter()) {
                /* The invitation may have been to earlier work. */
                if (worker < shared.work.helpers) {
                    help(worker, turn_end);
                }
                leave();
            }
            int64_t after = nds_nanoseconds(), unspent = nds_max(awake_until - now, 0);
            awake_until = after + nds_clamp(unspent + (after - now) / 2, LINGER_NS, MOST_LINGER_NS);
            spin_until = after + SPIN_NS;
        } else {
            nds_relax();
        }
    }
}

static void become_worker(int worker) {
    nds_work_alone(true);
    nds_run_as_guest(serve, worker);
    nds_work_alone(false);
}

static void end_workers(void) {
    tell_workers_to_end();
    nds_join_team();
    roster.asked = roster.started = 0;
}

#ifndef _WIN32
/* At exit, and before a fork: Python warns of one in a process with threads. Neither waits for a
 * call that is running. */
__attribute__((destructor)) static void end_idle_workers(void) {
    if (!nds_is_forked_child() && nds_atomic_replace(&roster.reserved, false, true)) {
        end_workers();
        nds_release_workers();
    }
}
#endif

static void start_workers(int wanted) {
    bool first_time = roster.retry_at == 0;
    end_workers();
    nds_event_init(&shared.emptied);
    for (int worker = 0; worker < wanted; worker++) {
        nds_event_init(&workers[worker].alarm);
    }
    nds_atomic_store(&shared.ending, false);
    roster.asked = wanted;
    roster.started = nds_start_team(wanted, become_worker);
    roster.retry_at = nds_nanoseconds() + IDLE_SECONDS * INT64_C(1000000000);
    if (first_time) {
#ifndef _WIN32
        /* The last handler to be added runs first: before those that lock OpenMP or malloc. */
        pthread_atfork(end_idle_workers, NULL, NULL);
#endif
    }
}

static int ready_workers(int wanted) {
    if (!nds_hold_exit()) {
        return 0;
    }
    nds_publish_cpus();
    if (wanted > roster.asked || nds_atomic_load(&shared.ending) ||
        (wanted > roster.started && nds_nanoseconds() > roster.retry_at)) {
        start_workers(wanted);
    }
    nds_allow_exit();
    return roster.started;
}

int nds_reserve_workers(int wanted) {
    if (!nds_atomic_replace(&roster.reserved, false, true)) {
        return 0;
    }
    int count = ready_workers(wanted);
    if (count == 0) {
        nds_release_workers();
    }
    return count;
}

void nds_release_workers(void) {
    nds_atomic_store(&roster.reserved, false);
}

static void wait_for_helpers(int64_t spin_until) {
    for (int64_t door; (door = nds_atomic_load(&shared.door)) != 0;) {
        if (nds_nanoseconds() > spin_until &&
            nds_atomic_replace(&shared.door, door, door + CALLER_ASLEEP)) {
            nds_event_wait(&shared.emptied, NDS_FOR_EVER);
            return;
        }
        nds_relax();
    }
}

nds_effort nds_share_work(nds_work work) {
    int64_t start = nds_nanoseconds(), steps = 0;
    shared.work = work;
    /* Rounding and the flushing of subnormals are set per thread, and must not vary by block. */
    fegetenv(&shared.rounding);
    nds_atomic_store(&shared.woken, 0);
    nds_atomic_store(&shared.invited, work.helpers);
    nds_atomic_store(&shared.door, OPEN);
    wake_others();
    int64_t begun = nds_nanoseconds();
    for (; work.step(0); steps++) {
        wake_others();
    }
    close_door();
    int64_t done = nds_nanoseconds();
    wait_for_helpers(done + PATIENCE_NS);
    return (nds_effort){steps, done - begun, nds_nanoseconds() - start};
}
