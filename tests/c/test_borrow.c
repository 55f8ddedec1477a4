/* The parallel loop in a program that has OpenMP regions of its own. */
#define _GNU_SOURCE
#include "check.h"

#ifdef RUNTIME_ALONE /* built without the kernels, to be quick */
const char *nds_simd_name(void) {
    return "no tier";
}
#endif

#if defined(_OPENMP) && defined(__linux__)
#include <fenv.h>
#include <omp.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/borrow.h"
#include "runtime/census.h"
#include "runtime/parallel.h"
#include "runtime/system.h"

enum { GRAIN = 64, UNITS = 500 };

/* Each thread counts the regions of ours that it has been in. */
static _Thread_local int regions;

/* Returns the fewest regions that any thread of this one had been in before. */
static int own_region(int size) {
    static nds_atomic fewest;
    nds_atomic_store(&fewest, INT32_MAX);
#pragma omp parallel num_threads(size)
    {
        nds_atomic_lower(&fewest, regions);
        regions++;
        CHECK(fegetround() == FE_TONEAREST);
    }
    return (int)nds_atomic_load(&fewest);
}

static int64_t visit(const void *job, nds_range range) {
    int *visits = *(int *const *)job;
    for (int64_t unit = range.first; unit < range.end; unit++) {
        visits[unit]++;
    }
    return range.end > 300 ? nds_max(range.first, 300) : NDS_NO_FAULT;
}

/* Returns whether the loop ran on a borrowed team. */
static bool check_loop(void) {
    int visits[UNITS] = {0}, *job = visits;
    int64_t before = nds_count_borrowed_loops();
    CHECK(nds_parallel_for(UNITS, GRAIN, visit, &job) == 300);
    for (int unit = 0; unit < UNITS; unit++) {
        CHECK(visits[unit] == 1);
    }
    return nds_count_borrowed_loops() > before;
}

/* Each thread holds a block until all have one, and so all must have come. */
static nds_atomic arrived, in_region;

static int64_t meet(const void *threads, nds_range range) {
    (void)range;
    nds_atomic_add(&in_region, omp_in_parallel());
    nds_atomic_add(&arrived, 1);
    while (nds_atomic_load(&arrived) < *(const int *)threads) {
        usleep(100);
    }
    CHECK(fegetround() == FE_UPWARD);
    /* A worker may still be here when the region ends, and the outer loop is counted. */
    CHECK(!check_loop() || !omp_in_parallel());
    return NDS_NO_FAULT;
}

static void check_meeting(int team, int threads) {
    nds_set_num_threads(threads);
    nds_atomic_store(&arrived, 0);
    nds_atomic_store(&in_region, 0);
    fesetround(FE_UPWARD);
    nds_parallel_for(threads, 2 * GRAIN, meet, &threads);
    fesetround(FE_TONEAREST);
#ifdef __clang__ /* LLVM's runtime keeps the threads that a search has started. */
    CHECK(nds_atomic_load(&in_region) >= nds_min(team, threads));
#else
    CHECK(nds_atomic_load(&in_region) == nds_min(team, threads));
#endif
}

static void workers_make_up_the_number_and_the_team_keeps_its_threads(void) {
    own_region(3);
    for (int threads = 2; threads <= 5; threads++) {
        check_meeting(3, threads);
        CHECK(own_region(3) == threads - 1);
    }
}

static bool is_asleep(int thread) {
    char text[512];
    snprintf(text, sizeof text, "/proc/self/task/%d/stat", thread);
    FILE *file = fopen(text, "r");
    if (!file) {
        return false;
    }
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return strstr(text, ") S ") != NULL;
}

/* A thread that has left a team is runnable until it has ended, which takes long on a busy machine.
 * The wait is bounded, since a team may have been told to spin for ever. */
static void wait_for_leavers_to_end(void) {
    bool settled = false;
    for (int tries = 0; tries < 250 && !settled; tries++) {
        usleep(20000);
        nds_census others = nds_take_census(0);
        settled = true;
        for (int i = 0; i < others.count; i++) {
            settled = settled && is_asleep(others.threads[i]);
        }
        free(others.threads);
    }
}

static void the_team_may_grow_and_shrink(void) {
    static const int sizes[] = {2, 5, 3, 4};
    nds_set_num_threads(4);
    for (int i = 0; i < 4; i++) {
        own_region(sizes[i]);
        int before = own_region(sizes[i]);
        wait_for_leavers_to_end();
        CHECK(check_loop());
        CHECK(own_region(sizes[i]) > before);
    }
}

static void a_call_within_a_region_borrows_nothing(void) {
#pragma omp parallel num_threads(4)
    CHECK(!check_loop());
}

static void fork_and_check(bool opens_a_region) {
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit(check_loop() || (opens_a_region && own_region(2) != 0));
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

/* LLVM's runtime keeps its threads for the next team, and starts afresh in a child. */
static void a_search_leaves_no_team(void) {
#ifndef __clang__
    nds_set_num_threads(3);
    CHECK(!check_loop() && !check_loop());
#ifndef __SANITIZE_THREAD__ /* which cannot follow a child that starts threads */
    fork_and_check(true);
#endif
#endif
}

static void *compete(void *unused) {
    static nds_atomic parts;
    for (int round = 0; round < 30; round++) {
#pragma omp parallel num_threads(3)
        nds_atomic_add(&parts, 1);
        check_loop();
    }
    return unused;
}

static void each_caller_has_its_own_team(void) {
    pthread_t other;
    CHECK(pthread_create(&other, NULL, compete, NULL) == 0);
    for (int round = 0; round < 30; round++) {
        CHECK(own_region(4) > round);
        check_loop();
    }
    pthread_join(other, NULL);
}

int main(void) {
    alarm(120);
    omp_set_num_threads(5);
    nds_set_grain(GRAIN);
    nds_set_eager_borrowing(true);
    a_search_leaves_no_team();
    workers_make_up_the_number_and_the_team_keeps_its_threads();
    fork_and_check(false);
    the_team_may_grow_and_shrink();
    a_call_within_a_region_borrows_nothing();
    each_caller_has_its_own_team();
    return 0;
}
#else
int main(void) {
    return 0; /* There is no team to borrow. */
}
#endif
