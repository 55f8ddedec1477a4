/* The parallel loop and its workers, under stalls, signals, forks and callers that compete. */
#define _GNU_SOURCE
#include <fenv.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"
#include "runtime/atomic.h"
#include "runtime/parallel.h"
#include "runtime/system.h"

enum { GRAIN = 64, MOST_UNITS = 600, SCRATCH = 100, CALLERS = 3, BLOCKS = 64 };

#ifndef FORKS_DURING_CALLS
#define FORKS_DURING_CALLS 1
#endif

static _Thread_local bool is_caller;

#ifdef RUNTIME_ALONE /* built without the kernels, to be quick */
const char *nds_simd_name(void) {
    return "no tier";
}
#endif

typedef struct {
    int *visits;
    int64_t bad_from;
} tally;

static int64_t visit(const void *job, nds_range range) {
    const tally *self = job;
    if (range.scratch) {
        memset(range.scratch, (char)range.first, SCRATCH);
        nds_yield();
        CHECK(range.scratch[0] == (char)range.first &&
              range.scratch[SCRATCH - 1] == (char)range.first);
    }
    for (int64_t unit = range.first; unit < range.end; unit++) {
        self->visits[unit]++;
    }
    return range.end > self->bad_from ? nds_max(range.first, self->bad_from) : NDS_NO_FAULT;
}

static void check_loops(int seed) {
    for (int round = 0; round < 300; round++) {
        uint64_t draw = hash_bytes((uint64_t)seed, &round, sizeof round);
        int visits[MOST_UNITS] = {0};
        int64_t count = draw % MOST_UNITS, cost = 1 + (draw >> 16) % (2 * GRAIN);
        tally job = {visits, (draw >> 32) % MOST_UNITS};
        if (round % 8) {
            CHECK(nds_parallel_for(count, cost, visit, &job) ==
                  (job.bad_from < count ? job.bad_from : NDS_NO_FAULT));
        } else {
            CHECK(nds_parallel_for_with_scratch(count % 20, cost, SCRATCH, visit, &job) == NDS_OK);
            count %= 20;
        }
        for (int unit = 0; unit < MOST_UNITS; unit++) {
            CHECK(visits[unit] == (unit < count));
        }
    }
}

static void each_unit_runs_once(void) {
    for (int threads = 1; threads <= 9; threads += threads / 2 + 1) {
        nds_set_num_threads(threads);
        check_loops(threads);
    }
}

static void wait_until(nds_atomic *count, int64_t least) {
    while (nds_atomic_load(count) < least) {
        usleep(100);
    }
}

/* Each of several threads holds a block until all have one, and so all must have come. */
static nds_atomic arrived;
static int expected;

static int64_t meet(const void *job, nds_range range) {
    (void)range;
    nds_atomic_add(&arrived, 1);
    wait_until(&arrived, expected);
    if (!is_caller) {
        (*(const nds_function *)job)();
    }
    return NDS_NO_FAULT;
}

static void on_every_worker(int threads, nds_function check) {
    nds_set_num_threads(expected = threads);
    nds_atomic_store(&arrived, 0);
    nds_parallel_for(threads, 2 * GRAIN, meet, &check);
    CHECK(nds_atomic_load(&arrived) == threads);
}

static void check_surroundings(void) {
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    CHECK(sigismember(&blocked, SIGINT) && sigismember(&blocked, SIGTERM));
    CHECK(!sigismember(&blocked, SIGSEGV));
    CHECK(fegetround() == FE_UPWARD);
    check_loops(1); /* a loop within a loop */
}

static void workers_share_the_callers_rounding_and_not_its_signals(void) {
    fesetround(FE_UPWARD);
    on_every_worker(12, check_surroundings);
    fesetround(FE_TONEAREST);
}

#ifdef __linux__
static cpu_set_t callers_cpus;

static void check_cpus(void) {
    cpu_set_t own;
    CHECK(sched_getaffinity(0, sizeof own, &own) == 0 && CPU_EQUAL(&own, &callers_cpus));
}

static void workers_follow_the_callers_affinity(void) {
    cpu_set_t all;
    CHECK(sched_getaffinity(0, sizeof all, &all) == 0);
    CPU_ZERO(&callers_cpus);
    CPU_SET(sched_getcpu(), &callers_cpus);
    for (int round = 0; round < 2; round++, callers_cpus = all) {
        CHECK(sched_setaffinity(0, sizeof all, &callers_cpus) == 0);
        on_every_worker(4, check_cpus);
    }
}
#endif

/* The worker stops in its first block until the caller has done all the others. */
static nds_atomic held, done;

static int64_t stall(const void *job, nds_range range) {
    (void)job;
    if (is_caller) {
        wait_until(&held, 1);
    } else {
        nds_atomic_add(&held, 1);
        wait_until(&done, BLOCKS - 1);
        usleep(5000); /* and then until the caller has gone to sleep */
    }
    nds_atomic_add(&done, range.end - range.first);
    return NDS_NO_FAULT;
}

static void a_stalled_worker_holds_one_block(void) {
    nds_set_num_threads(2);
    nds_parallel_for(BLOCKS, GRAIN, stall, NULL);
    CHECK(nds_atomic_load(&held) == 1 && nds_atomic_load(&done) == BLOCKS);
}

static void ignore(int number) {
    (void)number;
}

static void fork_and_check(void) {
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        CHECK(nds_get_num_threads() == 1);
        int visits[MOST_UNITS] = {0};
        _exit(nds_parallel_for(MOST_UNITS, GRAIN, visit, &(tally){visits, 7}) != 7);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void *call_repeatedly(void *seed) {
    check_loops((int)(intptr_t)seed);
    return NULL;
}

static void callers_compete_amid_signals_and_forks(void) {
    CHECK(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = ignore}, NULL) == 0);
    pthread_t callers[CALLERS];
    for (intptr_t i = 0; i < CALLERS; i++) {
        CHECK(pthread_create(&callers[i], NULL, call_repeatedly, (void *)i) == 0);
    }
    for (int round = 0; round < 10; round++) {
        nds_set_num_threads(2 + round % 5);
        pthread_kill(callers[round % CALLERS], SIGUSR1);
        if (FORKS_DURING_CALLS) {
            fork_and_check();
        }
        check_loops(round);
    }
    for (int i = 0; i < CALLERS; i++) {
        pthread_join(callers[i], NULL);
    }
}

static void *call_for_ever(void *unused) {
    for (;;) {
        check_loops(0);
    }
    return unused;
}

int main(void) {
    alarm(120);
    is_caller = true;
    nds_set_grain(GRAIN);
    each_unit_runs_once();
    a_stalled_worker_holds_one_block();
    workers_share_the_callers_rounding_and_not_its_signals();
#ifdef __linux__
    workers_follow_the_callers_affinity();
#endif
    callers_compete_amid_signals_and_forks();
    /* The process ends during a call. */
    pthread_t caller;
    CHECK(pthread_create(&caller, NULL, call_for_ever, NULL) == 0 && pthread_detach(caller) == 0);
    usleep(20000);
    return 0;
}
