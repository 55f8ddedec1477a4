/* The team is one OpenMP region, which a thread of ours opens and keeps open. So OpenMP's spinning
 * and its barrier never come into a call, and no caller's thread owns a team that a forked child
 * would wait for. Where OpenMP is missing, or might end the process, the threads are the system's.
 */
#define _GNU_SOURCE
#include "runtime/team.h"

#include <stdlib.h>
#include <string.h>

#include "ndsift.h"
#include "runtime/atomic.h"
#include "runtime/system.h"

#ifdef _OPENMP
#include <omp.h>
#ifndef _WIN32
#include <dlfcn.h>
#include <sys/resource.h>
#endif
#endif

enum { STACK_BYTES = 2 << 20, SPARE_THREADS = 4 };

static nds_thread threads[NDS_MAX_THREADS + SPARE_THREADS];
static int thread_count;
static nds_event trial_over;

static int start_threads(int wanted, void (*run)(int), size_t stack_bytes) {
    for (; thread_count < wanted; thread_count++) {
        threads[thread_count] = (nds_thread){.run = run, .number = thread_count};
        if (!nds_start_thread(&threads[thread_count], stack_bytes)) {
            break;
        }
    }
    return thread_count;
}

void nds_join_team(void) {
    while (thread_count > 0) {
        nds_join_thread(&threads[--thread_count]);
    }
}

static void stand_by(int number) {
    (void)number;
    nds_event_wait(&trial_over, NDS_FOR_EVER);
    nds_event_set(&trial_over);
}

/* A cap on threads or memory shows only by trying, with all the threads alive at once. */
static int room_for_threads(int wanted, size_t stack_bytes) {
    nds_event_init(&trial_over);
    int room = start_threads(wanted, stand_by, stack_bytes);
    nds_event_set(&trial_over);
    nds_join_team();
    return room;
}

#ifdef _OPENMP
static struct {
    void (*serve)(int number);
    int (*end_threads)(int kind);
    /* These also show ThreadSanitizer the ordering that OpenMP's own barriers give. */
    nds_atomic size, returned;
    nds_event open;
} region;

static bool stack_size_is_set;

NDS_ON_LOAD(read_stack_setting) {
    stack_size_is_set = getenv("OMP_STACKSIZE") || getenv("OMP_STACKSIZE_ALL") ||
                        getenv("GOMP_STACKSIZE") || getenv("KMP_STACKSIZE");
}

/* OpenMP ends the process if it cannot start a thread. Under a cap on memory no trial rules that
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

static void keep_region(int number) {
    enum { OMP_PAUSE_SOFT = 1 };
    (void)number;
    omp_set_dynamic(0);
#pragma omp parallel num_threads((int)nds_atomic_load(&region.size))
    {
        nds_atomic_store(&region.size, omp_get_num_threads());
        if (omp_get_thread_num() == 0) {
            nds_event_set(&region.open);
        }
        region.serve(omp_get_thread_num());
        nds_atomic_add(&region.returned, 1);
    }
    if (nds_atomic_load(&region.returned) > 1 && region.end_threads) {
        region.end_threads(OMP_PAUSE_SOFT);
    }
}

static int open_region(int wanted, void (*serve)(int number)) {
    void *runtime = nds_pin_library((nds_function)omp_get_thread_num);
#ifndef _WIN32
    /* Looked up in the runtime that we are bound to: it may be another library's, from before
     * version 5, and there may be several. */
    void *symbol = runtime ? dlsym(runtime, "omp_pause_resource_all") : NULL;
    memcpy(&region.end_threads, &symbol, sizeof symbol);
#else
    (void)runtime;
#endif
    region.serve = serve;
    nds_atomic_store(&region.returned, 0);
    nds_atomic_store(&region.size, wanted);
    nds_event_init(&region.open);
    if (!start_threads(1, keep_region, STACK_BYTES)) {
        return 0;
    }
    nds_event_wait(&region.open, NDS_FOR_EVER);
    return (int)nds_atomic_load(&region.size);
}
#endif

int nds_start_team(int wanted, void (*serve)(int number)) {
    /* The threads outlive any call, so their code must outlive a dlclose. */
    nds_pin_library(nds_join_team);
    int ample = wanted + SPARE_THREADS;
#ifdef _OPENMP
    if (openmp_is_safe() && room_for_threads(ample, 0) == ample) {
        return open_region(wanted, serve);
    }
#endif
    /* Near a cap, half of the room is left to the rest of the process. */
    int room = room_for_threads(ample, STACK_BYTES);
    return start_threads(room == ample ? wanted : (int)nds_min(wanted, room / 2), serve,
                         STACK_BYTES);
}
