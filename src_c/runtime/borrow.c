/* A region ends at a barrier, which waits for every thread of the team. That costs nothing if they
 * are on their CPUs, and a time slice if one is not. So a team is borrowed only while its last
 * thread is seen to run, and is left alone for a while after it has lost time.
 *
 * Searching for a team takes time, and starts only once our own workers have been late. */
#define _GNU_SOURCE
#include "runtime/borrow.h"

#include "runtime/atomic.h"

static bool is_eager;             /* Only tests write this, between calls. */
static nds_atomic borrowed_loops; /* The thread that has reserved the helpers raises it. */

void nds_set_eager_borrowing(bool eager) {
    is_eager = eager;
}

int64_t nds_count_borrowed_loops(void) {
    return nds_atomic_load(&borrowed_loops);
}

#ifdef __linux__
#include <stdlib.h>

#include "runtime/host.h"
#include "runtime/openmp.h"
#include "runtime/system.h"

enum {
    /* Searches may take this share of the time that our workers have lost by being late. */
    DELAY_PER_SEARCH_TIME = 40,
    LEAST_DELAY_NS = 200000,
    MOST_SAVED_SEARCHES = 16, /* enough to reach the first loop of the next call */
    /* Identifying a team may start threads, so it has an allowance of its own, of up to this. */
    MOST_ALLOWANCE_NS = 100000000,
    /* Past gains excuse a stall of up to this. A greater loss rests the team for a while. */
    MOST_CREDIT_NS = 8000000,
    REST_PER_LOSS = 16,
    /* The turns for which GNU's threads spin by default, and half as many again to be sure. */
    SPIN_TURNS = 450000,
    SPINS_PER_LEASE = 40,
};

typedef struct {
    nds_openmp_team openmp;
    int64_t credit;
    int64_t rests_until;
    /* These two are in the CPU time of the team's last thread. See is_lease_over(). */
    int64_t returned_at;
    int64_t kept_awake;
} known_team;

/* A team belongs to the thread that opened its regions, so each thread has one of these. */
typedef struct {
    known_team teams[NDS_OPENMP_PLACES];
    int64_t identified_at; /* Threads from before this census are in `teams`, or in no team. */
    int process_threads;   /* at the last search */
} known_teams;

static pthread_key_t key;
static nds_atomic spin_ns; /* It is set once, after `key`. */

/* Only the thread that has reserved the helpers uses these. */
static struct {
    known_team *team;
    int64_t borrowed_at; /* in the CPU time of the team's last thread */
    int64_t delay;       /* that of our workers, less the price of the searches that it paid for */
    int64_t search_price;
    int64_t allowance; /* the time left for identifying teams */
} current = {.search_price = LEAST_DELAY_NS, .allowance = MOST_ALLOWANCE_NS};

static known_teams *teams_of_this_thread(void) {
    return nds_atomic_load(&spin_ns) ? pthread_getspecific(key) : NULL;
}

/* Each of our regions makes the team spin again, so calls that come often would never let it sleep.
 * They may keep it awake for a lease, and must then leave it for as long as it spins. If it is
 * still running after that, its owner is using it, and a new lease starts. */
static bool is_lease_over(const known_team *team, int64_t cpu_time) {
    int64_t spin = nds_atomic_load(&spin_ns);
    return team->kept_awake > SPINS_PER_LEASE * spin && cpu_time - team->returned_at < spin;
}

static int64_t time_a_spin(void) {
    enum { TURNS = 150, TRIES = 3 };
    int64_t least = INT64_MAX;
    for (int i = 0; i < TRIES; i++) {
        int64_t start = nds_nanoseconds();
        for (int turn = 0; turn < TURNS; turn++) {
            nds_relax();
        }
        least = nds_min(least, nds_nanoseconds() - start);
    }
    return nds_max(least * (SPIN_TURNS / TURNS), 2000000);
}

/* Also gives the CPU time of that team's last thread. */
static known_team *spinning_team(known_teams *known, int64_t *cpu_time) {
    for (int place = 0; known && place < NDS_OPENMP_PLACES; place++) {
        known_team *team = &known->teams[place];
        if (team->openmp.size == 0) {
            continue;
        }
        *cpu_time = nds_cpu_time(team->openmp.last);
        if (*cpu_time < 0) {
            team->openmp.size = 0;
            known->identified_at = 0;
        } else if (team->openmp.runtime.get_level() == 0 &&
                   (is_eager ||
                    (nds_nanoseconds() >= team->rests_until && !is_lease_over(team, *cpu_time) &&
                     nds_cpu_time(team->openmp.last) > *cpu_time))) {
            return team;
        }
    }
    return NULL;
}

/* The new threads may be a new team, or have been added to a known one. */
static void identify_teams(known_teams *known, const nds_census *census) {
    nds_openmp runtimes[NDS_OPENMP_PLACES] = {0};
    for (int place = 0; place < NDS_OPENMP_PLACES; place++) {
        bool is_distinct = nds_find_openmp(place, &runtimes[place]);
        for (int earlier = 0; earlier < place; earlier++) {
            is_distinct = is_distinct && runtimes[earlier].parallel != runtimes[place].parallel;
        }
        if (is_distinct && runtimes[place].get_level() > 0) {
            return; /* This call is within one of its regions. A later one will find the team. */
        }
        known_team *team = &known->teams[place];
        int least = (int)nds_max(team->openmp.size, 1) + census->new_and_running;
        *team = (known_team){.credit = MOST_CREDIT_NS / 2};
        if (is_distinct) {
            team->openmp = nds_identify_team(runtimes[place], least, census);
        }
        if (team->openmp.size >= least) {
            break;
        }
    }
    known->identified_at = census->taken_at;
}

static known_teams *start_knowing(void) {
    if (!nds_atomic_load(&spin_ns)) {
        if (pthread_key_create(&key, free) != 0) {
            return NULL;
        }
        nds_pin_library((nds_function)start_knowing); /* or each load would take another key */
        nds_atomic_store(&spin_ns, time_a_spin());
    }
    known_teams *known = calloc(1, sizeof *known);
    if (known && pthread_setspecific(key, known) != 0) {
        free(known);
        return NULL;
    }
    return known;
}

static void search(known_teams *known) {
    int cancellable;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellable);
    int64_t start = nds_nanoseconds();
    nds_census census = nds_take_census(known->identified_at);
    int64_t counted = nds_nanoseconds();
    /* A search that was preempted must not price out the next. */
    current.search_price = nds_clamp((counted - start) * DELAY_PER_SEARCH_TIME, LEAST_DELAY_NS,
                                     current.search_price * 2);
    if (is_eager || (census.new_and_running > 0 && current.allowance > 0)) {
        identify_teams(known, &census);
        current.allowance -= nds_nanoseconds() - counted;
    } else if (census.new_and_running > 0) {
        *known = (known_teams){0};
    }
    free(census.threads);
    /* A fresh count could include threads that nds_identify_team() has told to end. */
    known->process_threads = census.count + 1;
    pthread_setcancelstate(cancellable, &cancellable);
}

int nds_borrow_team(void) {
    if (!nds_hold_exit()) {
        return 0;
    }
    known_teams *known = teams_of_this_thread();
    current.team = spinning_team(known, &current.borrowed_at);
    /* A team that has grown still has the same last thread, and our region would cut it back. */
    bool is_due = current.team ? nds_count_process_threads() != known->process_threads
                               : current.delay >= current.search_price || is_eager;
    if (is_due && (known || (known = start_knowing()))) {
        search(known);
        current.delay = nds_max(current.delay - current.search_price, 0);
        current.team = spinning_team(known, &current.borrowed_at);
    }
    nds_allow_exit();
    return current.team ? current.team->openmp.size - 1 : 0;
}

void nds_run_on_borrowed_team(void (*part)(int number)) {
    if (!nds_hold_exit()) {
        part(0);
        return;
    }
    if (!nds_open_region(&current.team->openmp, part)) {
        *teams_of_this_thread() = (known_teams){0};
    }
    nds_allow_exit();
    nds_atomic_add(&borrowed_loops, 1);
}

static void earn_allowance(int64_t time_at_stake) {
    current.allowance += time_at_stake / DELAY_PER_SEARCH_TIME;
    current.allowance = nds_min(current.allowance, MOST_ALLOWANCE_NS);
}

void nds_record_borrowed_work(nds_timing timing) {
    known_team *team = current.team;
    int64_t idle = nds_max(current.borrowed_at - team->returned_at, 0);
    team->kept_awake = idle < nds_atomic_load(&spin_ns) ? team->kept_awake + idle : 0;
    team->returned_at = current.borrowed_at + timing.elapsed;
    int64_t gain = timing.alone > 0 ? nds_max(timing.alone - timing.elapsed, -MOST_CREDIT_NS) : 0;
    team->credit = nds_min(team->credit + gain, MOST_CREDIT_NS);
    earn_allowance(nds_max(gain, 0));
    if (team->credit < 0) {
        team->rests_until = nds_nanoseconds() - team->credit * REST_PER_LOSS;
        team->credit = 0;
    }
}

void nds_record_workers_delay(nds_timing timing, int workers) {
    int64_t delay =
        timing.alone > 0 ? nds_max(timing.elapsed - timing.alone / (workers + 1), 0) : 0;
    current.delay = nds_min(current.delay + delay, MOST_SAVED_SEARCHES * current.search_price);
    earn_allowance(delay);
}

#else
/* Elsewhere there is no cheap way to see whether a thread is running. */
int nds_borrow_team(void) {
    return 0;
}

void nds_run_on_borrowed_team(void (*part)(int number)) {
    part(0);
}

void nds_record_borrowed_work(nds_timing timing) {
    (void)timing;
}

void nds_record_workers_delay(nds_timing timing, int workers) {
    (void)timing, (void)workers;
}
#endif
