/* Each time the team grows, a thread of ours opens an OpenMP region for the new workers and keeps
 * it open. So OpenMP's spinning and its barrier never come into a call, and no caller's thread owns
 * a region that a forked child would wait for. Where OpenMP is missing, might end the process, or
 * would slow another library, the workers are the system's own threads. */
#define _GNU_SOURCE
#include "runtime/team.h"

#include <stdlib.h>
#include <string.h>

#include "ndsift.h"
#include "runtime/atomic.h"
#include "runtime/cpus.h"
#include "runtime/host.h"
#include "runtime/system.h"

#ifdef _OPENMP
#include <omp.h>
#ifndef _WIN32
#include <dlfcn.h>
#include <sys/resource.h>
#endif
#endif

enum { STACK_BYTES = 2 << 20, SPARE_THREADS = 4 };

/* Only the one thread that calls this file's functions uses these. */
static struct {
    int size;
    bool uses_openmp;
    /* Whether a thread of lower priority than the process has started workers, and its niceness. */
    bool may_be_too_nice;
    int niceness;
    /* The threads that we started ourselves, which leaves out those that OpenMP did. */
    int thread_count;
    nds_thread threads[NDS_MAX_THREADS + SPARE_THREADS];
} team;

/* Starts threads that run run(first), run(first + 1) and so on, and returns how many it could. */
static int start_threads(int count, void (*run)(int), int first, size_t stack_bytes) {
    int started = 0;
    for (; started < count; started++, team.thread_count++) {
        nds_thread *thread = &team.threads[team.thread_count];
        *thread = (nds_thread){.run = run, .number = first + started};
        if (!nds_start_thread(thread, stack_bytes)) {
            break;
        }
    }
    return started;
}

static void join_last_threads(int count) {
    while (count-- > 0) {
        nds_join_thread(&team.threads[--team.thread_count]);
    }
}

void nds_join_team(void) {
    join_last_threads(team.thread_count);
    team.size = 0;
    team.uses_openmp = team.may_be_too_nice = false;
}

/* The thread that probes sets this first, and each probing thread passes it on to the next. */
static nds_event probe_over;

static void wait_for_end_of_probe(int number) {
    (void)number;
    nds_event_wait(&probe_over, NDS_FOR_EVER);
    nds_event_set(&probe_over);
}

/* Returns how many of `count` more threads can be had. A cap on threads or memory may lie where the
 * process cannot read it, so the only way to know is to have them all alive at once. */
static int probe_for_threads(int count, size_t stack_bytes) {
    nds_event_init(&probe_over);
    int started = start_threads(count, wait_for_end_of_probe, 0, stack_bytes);
    nds_event_set(&probe_over);
    join_last_threads(started);
    return started;
}

#ifdef _OPENMP
/* The thread that grows the team writes these before it starts a region's first thread, and then
 * waits for `opened`. The atomics also show ThreadSanitizer the order that OpenMP's barriers give.
 */
static struct {
    void (*serve)(int number);
    int (*end_threads)(int kind);
    nds_atomic size; /* The region's first thread replaces it with the size that it got. */
    nds_event opened;
    nds_atomic joins_and_leaves; /* Every thread raises it on both sides of its region. */
} region;

static bool stack_size_is_set;

NDS_ON_LOAD(read_stack_setting) {
    stack_size_is_set = getenv("OMP_STACKSIZE") || getenv("OMP_STACKSIZE_ALL") ||
                        getenv("GOMP_STACKSIZE") || getenv("KMP_STACKSIZE");
}

/* OpenMP ends the process if it cannot start a thread. Under a cap on memory no probe rules that
 * out, as another thread may allocate next. A stack size that was chosen for other code may be too
 * large to be had, or too small for the kernels. */
static bool openmp_is_safe(void) {
#ifndef _WIN32
    struct rlimit space, data;
    if (getrlimit(RLIMIT_AS, &space) || space.rlim_cur != RLIM_INFINITY ||
        getrlimit(RLIMIT_DATA, &data) || data.rlim_cur != RLIM_INFINITY) {
        return false;
    }
#endif
    return !stack_size_is_set;
}

static void keep_region_open(int first_number) {
    enum { OMP_PAUSE_SOFT = 1 };
    nds_take_process_niceness(); /* The threads that OpenMP starts inherit it. */
    omp_set_dynamic(0);
    nds_atomic_add(&region.joins_and_leaves, 1);
#pragma omp parallel num_threads((int)nds_atomic_load(&region.size))
    {
        nds_atomic_add(&region.joins_and_leaves, 1);
        if (omp_get_thread_num() == 0) {
            nds_atomic_store(&region.size, omp_get_num_threads());
            nds_event_set(&region.opened);
        }
        region.serve(first_number + omp_get_thread_num());
        nds_atomic_add(&region.joins_and_leaves, 1);
    }
    nds_atomic_add(&region.joins_and_leaves, 1);
    if (region.end_threads) {
        region.end_threads(OMP_PAUSE_SOFT);
    }
}

static void prepare_first_region(void (*serve)(int number)) {
    void *runtime = nds_pin_library((nds_function)omp_get_thread_num);
#ifndef _WIN32
    /* We look in the runtime that we are bound to. It may be another library's, from before OpenMP
     * 5, and the process may hold several. */
    void *symbol = runtime ? dlsym(runtime, "omp_pause_resource_all") : NULL;
    memcpy(&region.end_threads, &symbol, sizeof symbol);
#else
    (void)runtime;
#endif
    region.serve = serve;
    nds_event_init(&region.opened);
    team.uses_openmp = true;
}

static int open_region(int count, void (*serve)(int number)) {
    if (!team.uses_openmp) {
        prepare_first_region(serve);
    }
    nds_atomic_store(&region.size, count);
    if (!start_threads(1, keep_region_open, team.size, STACK_BYTES)) {
        return 0;
    }
    nds_event_wait(&region.opened, NDS_FOR_EVER);
    return (int)nds_atomic_load(&region.size);
}
#endif

static int add_workers(int count, void (*serve)(int number)) {
    int ample = count + SPARE_THREADS;
#ifdef _OPENMP
    if (openmp_is_safe() && !nds_is_openmp_shared() && probe_for_threads(ample, 0) == ample) {
        return open_region(count, serve);
    }
#endif
    int available = probe_for_threads(ample, STACK_BYTES);
    if (available < ample) {
        /* Near a cap, half of all the threads that it allows are left to the rest of the process.
         */
        count = (int)nds_min(count, (available - team.size) / 2);
    }
    return start_threads(count, serve, team.size, STACK_BYTES);
}

int nds_grow_team(int size, void (*serve)(int number)) {
    /* The threads outlive any call, so their code must outlive a dlclose. */
    nds_pin_library(nds_join_team);
    int niceness = nds_thread_niceness();
    if (niceness > nds_process_niceness()) {
        team.may_be_too_nice = true;
        team.niceness = niceness;
    }
    return team.size += add_workers(size - team.size, serve);
}

/* A thread inherits its starter's niceness, and needs a privilege to lower it. So workers that a
 * background thread started serve only until a thread of higher priority calls. */
bool nds_team_needs_replacing(void) {
    return (team.may_be_too_nice && nds_thread_niceness() < team.niceness) ||
           (team.uses_openmp && nds_is_openmp_shared());
}
