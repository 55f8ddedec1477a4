/* In this file, "the caller" is the thread that has reserved the helpers. */
#include "runtime/workers.h"

#include <fenv.h>

#include "ndsift.h"
#include "runtime/atomic.h"
#include "runtime/backoff.h"
#include "runtime/borrow.h"
#include "runtime/cpus.h"
#include "runtime/host.h"
#include "runtime/system.h"
#include "runtime/team.h"
#include "runtime/threads.h"

enum {
    /* A worker stays awake for the next loop for half as long as it has worked, within these. */
    LEAST_AWAKE_NS = 30000,
    MOST_AWAKE_NS = 150000,
    WORKER_SPIN_NS = 5000,   /* After this, a waiting worker yields its CPU on every try. */
    CALLER_SPIN_NS = 100000, /* After this, the caller sleeps until the last helper has left. */
    TIME_SLICE_NS = 400000,  /* A worker yields this often, well before the system preempts it. */
    IDLE_SECONDS = 3,        /* After this, the workers end. */
    RETRY_SECONDS = 3,       /* The wait before trying again for threads that could not be had. */
};

/* The two flags of `shared.state`, and the unit of the count of helpers that lies above them. */
enum { JOINABLE = 1, CALLER_ASLEEP = 2, ONE_HELPER = 4 };

static struct {
    /* The caller sets JOINABLE, and whoever first finds no step left clears it. A helper may count
     * itself in only while it is set, and counts itself out after its last step. The caller sets
     * CALLER_ASLEEP before it waits for `helpers_left`. */
    _Alignas(NDS_CACHE_LINE) nds_atomic state;
    /* The caller sets this to the number of workers that it wants. */
    nds_atomic invited;
    /* The caller sets this to 0. Any thread at work then raises it, to claim a worker to wake. */
    nds_atomic next_to_wake;
    /* Whoever holds `team.reserved` sets this, and clears it once the workers have been joined. */
    nds_atomic ending;
    /* The caller writes these three while `state` has no helpers. */
    nds_work work;
    int borrowed; /* The helpers that come from the caller's OpenMP team have the lowest numbers. */
    fenv_t float_mode;
    /* The last helper to leave sets this, if the caller is asleep. */
    nds_event helpers_left;
} shared;

static struct {
    /* The worker sets this before it sleeps. Whoever clears it first also sets `wake_up`, and the
     * worker itself clears it on waking. */
    _Alignas(NDS_CACHE_LINE) nds_atomic asleep;
    nds_event wake_up;
} workers[NDS_MAX_THREADS];

/* `reserved` is a try-lock: nobody ever waits for it. Only its holder uses the other fields. That
 * is the caller, or a thread that is ending the workers. */
static struct {
    nds_atomic reserved;
    int size;
    int64_t retry_at;
    bool ends_before_forks;
    int borrowable;
    int64_t own_steps; /* The caller's part in the work, and the time that it took. */
    int64_t own_ns;
} team;

static void wake(int64_t worker) {
    if (nds_atomic_load(&workers[worker].asleep) &&
        nds_atomic_replace(&workers[worker].asleep, true, false)) {
        nds_event_set(&workers[worker].wake_up);
    }
}

/* Each thread at work wakes two more before each step. So the waking spreads as a tree, and no one
 * thread pays for it all. */
static void wake_others(void) {
    int64_t invited = nds_atomic_load(&shared.invited);
    for (int i = 0; i < 2 && nds_atomic_load(&shared.next_to_wake) < invited; i++) {
        int64_t worker = nds_atomic_add(&shared.next_to_wake, 1);
        if (worker < invited) {
            wake(worker);
        }
    }
}

static void stop_others_joining(void) {
    int64_t state;
    do {
        state = nds_atomic_load(&shared.state);
    } while ((state & JOINABLE) && !nds_atomic_replace(&shared.state, state, state - JOINABLE));
}

static bool join_work(void) {
    for (int64_t state; (state = nds_atomic_load(&shared.state)) & JOINABLE;) {
        if (nds_atomic_replace(&shared.state, state, state + ONE_HELPER)) {
            return true;
        }
    }
    return false;
}

static void leave_work(void) {
    if (nds_atomic_add(&shared.state, -ONE_HELPER) == ONE_HELPER + CALLER_ASLEEP) {
        nds_event_set(&shared.helpers_left);
    }
}

static bool is_invited(int worker) {
    return (nds_atomic_load(&shared.state) & JOINABLE) && worker < nds_atomic_load(&shared.invited);
}

static void help(int thread, int64_t yield_at) {
    fesetenv(&shared.float_mode);
    do {
        wake_others();
        if (!shared.work.step(thread)) {
            stop_others_joining();
            return;
        }
    } while (!shared.work.brief || nds_nanoseconds() < yield_at);
}

static void tell_workers_to_end(void) {
    nds_atomic_store(&shared.ending, true);
    for (int worker = 0; worker < team.size; worker++) {
        wake(worker);
    }
}

/* Idle workers would keep a process alive after its own threads have ended. The first worker is
 * invited to all work, so it is the one that measures the idle time. */
static void sleep_until_needed(int worker) {
    nds_atomic_store(&workers[worker].asleep, true);
    bool needed = is_invited(worker) || nds_atomic_load(&shared.ending) ||
                  nds_event_wait(&workers[worker].wake_up, worker ? NDS_FOR_EVER : IDLE_SECONDS);
    nds_atomic_store(&workers[worker].asleep, false);
    if (!needed && nds_atomic_replace(&team.reserved, false, true)) {
        tell_workers_to_end();
        nds_release_helpers();
    }
}

/* A worker yields its CPU between steps now and then. If another thread wants that CPU, the worker
 * so gives way while it holds no block, and is not preempted in the middle of one. */
static void serve(int worker) {
    int64_t awake_until = 0, spin_until = 0, yield_at = 0, affinity_version = 0;
    nds_work_alone(true);
    nds_take_worker_scheduling();
    nds_follow_affinity(&affinity_version);
    while (!nds_atomic_load(&shared.ending)) {
        int64_t now = nds_nanoseconds();
        bool invited = is_invited(worker);
        if (!invited && now >= awake_until) {
            sleep_until_needed(worker);
            now = nds_nanoseconds();
            awake_until = now + LEAST_AWAKE_NS;
            yield_at = now + TIME_SLICE_NS;
        } else if (now >= yield_at || (!invited && now >= spin_until)) {
            nds_yield();
            yield_at = nds_nanoseconds() + TIME_SLICE_NS;
        } else if (invited) {
            nds_follow_affinity(&affinity_version);
            if (join_work()) {
                /* The invitation may have been to earlier work. */
                if (worker < nds_atomic_load(&shared.invited)) {
                    help(shared.borrowed + worker + 1, yield_at);
                }
                leave_work();
            }
            int64_t after = nds_nanoseconds();
            int64_t earned = nds_max(awake_until - now, 0) + (after - now) / 2;
            awake_until = after + nds_clamp(earned, LEAST_AWAKE_NS, MOST_AWAKE_NS);
            spin_until = after + WORKER_SPIN_NS;
        } else {
            nds_relax();
        }
    }
}

static void end_workers(void) {
    tell_workers_to_end();
    nds_join_team();
    nds_atomic_store(&shared.ending, false);
    team.size = 0;
    team.retry_at = 0;
}

#ifndef _WIN32
/* This runs at exit, and before a fork, since Python warns of a fork in a process with threads. It
 * does not wait for a call that is running. */
__attribute__((destructor)) static void end_idle_workers(void) {
    if (!nds_is_forked_child() && nds_atomic_replace(&team.reserved, false, true)) {
        end_workers();
        nds_release_helpers();
    }
}
#endif

static void grow_team(int size) {
    if (team.size == 0) {
        nds_event_init(&shared.helpers_left);
    }
    for (int worker = team.size; worker < size; worker++) {
        nds_event_init(&workers[worker].wake_up);
    }
    team.size = nds_grow_team(size, serve);
    if (team.size < size) {
        team.retry_at = nds_nanoseconds() + RETRY_SECONDS * INT64_C(1000000000);
    }
#ifndef _WIN32
    if (!team.ends_before_forks) {
        /* The last handler to be added runs first, before any that locks malloc. */
        team.ends_before_forks = pthread_atfork(end_idle_workers, NULL, NULL) == 0;
    }
#endif
}

static int prepare_workers(int wanted, int most_new) {
    if (!nds_hold_exit()) {
        return 0;
    }
    nds_publish_affinity();
    if (nds_atomic_load(&shared.ending) || nds_team_needs_replacing()) {
        end_workers();
    }
    if (wanted > team.size && nds_nanoseconds() >= team.retry_at) {
        grow_team((int)nds_min(wanted, team.size + most_new));
    }
    nds_allow_exit();
    return (int)nds_min(wanted, team.size);
}

int nds_reserve_helpers(int wanted, int most_new) {
    if (!nds_atomic_replace(&team.reserved, false, true)) {
        return 0;
    }
    int count = team.borrowable = (int)nds_min(nds_borrow_team(), wanted);
    if (count < wanted) {
        count += prepare_workers(wanted - count, most_new);
    }
    if (count == 0) {
        nds_release_helpers();
    }
    return count;
}

void nds_release_helpers(void) {
    nds_atomic_store(&team.reserved, false);
}

bool nds_can_borrow_helpers(void) {
    bool can = false;
    if (nds_atomic_replace(&team.reserved, false, true)) {
        can = nds_borrow_team() > 0;
        nds_release_helpers();
    }
    return can;
}

static void wait_for_helpers(int64_t spin_until) {
    for (int64_t state; (state = nds_atomic_load(&shared.state)) != 0;) {
        if (nds_nanoseconds() > spin_until &&
            nds_atomic_replace(&shared.state, state, state + CALLER_ASLEEP)) {
            nds_event_wait(&shared.helpers_left, NDS_FOR_EVER);
            return;
        }
        nds_relax();
    }
}

static void lead(void) {
    wake_others();
    int64_t begun = nds_nanoseconds(), steps = 0;
    for (; shared.work.step(0); steps++) {
        wake_others();
    }
    stop_others_joining();
    team.own_steps = steps;
    team.own_ns = nds_nanoseconds() - begun;
}

/* A borrowed thread goes back to its owner as it came. */
static void take_part_in_region(int thread) {
    if (thread == 0) {
        lead();
    } else if (thread <= shared.borrowed && join_work()) {
        fenv_t owners_mode;
        fegetenv(&owners_mode);
        nds_work_alone(true);
        help(thread, INT64_MAX);
        nds_work_alone(false);
        fesetenv(&owners_mode);
        leave_work();
    }
}

void nds_share_work(nds_work work) {
    int64_t start = nds_nanoseconds();
    int borrowed = (int)nds_min(team.borrowable, work.helpers);
    shared.work = work;
    shared.borrowed = borrowed;
    /* Rounding and the flushing of subnormals are set per thread, and must not vary by block. */
    fegetenv(&shared.float_mode);
    nds_atomic_store(&shared.next_to_wake, 0);
    nds_atomic_store(&shared.invited, work.helpers - borrowed);
    nds_atomic_store(&shared.state, JOINABLE);
    if (borrowed > 0) {
        nds_run_on_borrowed_team(take_part_in_region);
    } else {
        lead();
    }
    wait_for_helpers(nds_nanoseconds() + CALLER_SPIN_NS);

    double pace = team.own_steps > 0 ? (double)team.own_ns / (double)team.own_steps : 0;
    nds_timing timing = {(int64_t)(pace * (double)work.steps), nds_nanoseconds() - start};
    if (borrowed > 0) {
        nds_record_borrowed_work(timing);
    } else {
        nds_record_shared_work(timing);
        nds_record_workers_delay(timing, work.helpers);
    }
}
