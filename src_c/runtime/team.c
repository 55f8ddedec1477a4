/* The workers are the system's own threads. An OpenMP runtime would count them as load even while
 * they sleep, and then stop spinning for the other libraries that share it. */
#include "runtime/team.h"

#include "ndsift.h"
#include "runtime/cpus.h"
#include "runtime/system.h"

enum { STACK_BYTES = 2 << 20, SPARE_THREADS = 4 };

/* Only the one thread that calls this file's functions uses these. */
static struct {
    int size;
    /* Whether a thread of lower priority than the process has started workers, and its niceness. */
    bool may_be_too_nice;
    int niceness;
    int thread_count; /* It exceeds `size` during a probe. */
    nds_thread threads[2 * NDS_MAX_THREADS + SPARE_THREADS];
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
    team.may_be_too_nice = false;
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

bool nds_can_start_threads(int count, size_t stack_bytes) {
    return probe_for_threads(count + SPARE_THREADS, stack_bytes) == count + SPARE_THREADS;
}

static int add_workers(int count, void (*serve)(int number)) {
    int ample = count + SPARE_THREADS;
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
    return team.may_be_too_nice && nds_thread_niceness() < team.niceness;
}
