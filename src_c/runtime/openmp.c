/* OpenMP cannot be asked whether a thread has a team, and a region starts or ends threads until the
 * team has the size that it asks for. Ending some would slow the owner's next region. Starting some
 * would hang a forked child, whose first region waits for the threads of its parent. So the team's
 * size is found once, and what that starts is ended at once. */
#define _GNU_SOURCE
#include "runtime/openmp.h"

#ifdef __linux__
#include <ctype.h>
#include <dlfcn.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "ndsift.h"
#include "runtime/pages.h"
#include "runtime/system.h"
#include "runtime/team.h"

#ifdef _OPENMP
#include <omp.h>
#endif

enum { OMP_PAUSE_SOFT = 1, LEAST_STACK_BYTES = 128 << 10 };

/* `function` points to a function pointer of any type. */
static bool look_up(void *library, const char *name, void *function) {
    void *address = library ? dlsym(library, name) : NULL;
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

/* Returns any function of the runtime in a place, or NULL. The places are the program's global
 * symbols, among which torch puts its runtime; the system's libgomp, which numba loads privately;
 * and the runtime that this library links to, which a wheel has renamed. */
static nds_function function_in(int place) {
    nds_function function = NULL;
    if (place < 2) {
        void *library = dlopen(place == 0 ? NULL : "libgomp.so.1", RTLD_LAZY | RTLD_NOLOAD);
        look_up(library, "GOMP_parallel", &function);
        if (library) {
            dlclose(library);
        }
    } else {
#ifdef _OPENMP
        function = (nds_function)omp_get_max_threads;
#endif
    }
    return function;
}

bool nds_find_openmp(int place, nds_openmp *found) {
    nds_function function = function_in(place);
    void *library = function ? nds_pin_library(function) : NULL;
    return look_up(library, "GOMP_parallel", &found->parallel) &&
           look_up(library, "omp_get_thread_num", &found->get_thread_num) &&
           look_up(library, "omp_get_max_threads", &found->get_max_threads) &&
           look_up(library, "omp_get_level", &found->get_level) &&
           look_up(library, "omp_get_dynamic", &found->get_dynamic) &&
           look_up(library, "omp_pause_resource_all", &found->pause_resource_all);
}

/* The thread that opens a region writes the first two before it raises `turns`, and each thread of
 * the region raises that before and after its part. So ThreadSanitizer sees the order that OpenMP's
 * barriers give. */
static struct {
    int (*get_thread_num)(void);
    void (*part)(int number);
    nds_atomic turns;
    int threads[NDS_MAX_THREADS]; /* Each thread writes its own id, by its number. */
} region;

static void take_part(void *unused) {
    (void)unused;
    nds_atomic_add(&region.turns, 1);
    int number = region.get_thread_num();
    if (region.part) {
        region.part(number);
    }
    region.threads[number] = nds_thread_id();
    nds_atomic_add(&region.turns, 1);
}

static void run_region(const nds_openmp *runtime, int size, void (*part)(int number)) {
    region.get_thread_num = runtime->get_thread_num;
    region.part = part;
    memset(region.threads, 0, (size_t)size * sizeof *region.threads);
    nds_atomic_add(&region.turns, 1);
    runtime->parallel(take_part, NULL, (unsigned)size, 0);
    nds_atomic_add(&region.turns, 1);
}

bool nds_open_region(const nds_openmp_team *team, void (*part)(int number)) {
    run_region(&team->runtime, team->size, part);
    /* Threads that had just been told to end may have been taken for the team. */
    if (region.threads[1] != team->first) {
        team->runtime.pause_resource_all(OMP_PAUSE_SOFT);
        return false;
    }
    return region.threads[team->size - 1] == team->last;
}

/* The bytes of stack that the environment gives OpenMP's threads, or 0 for the system's default. */
static double stack_setting(void) {
    static const char *const names[] = {"KMP_STACKSIZE", "OMP_STACKSIZE", "GOMP_STACKSIZE",
                                        "OMP_STACKSIZE_ALL"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        char *text = getenv(names[i]);
        if (text) {
            double count = (double)strtoll(text, &text, 10);
            int unit = tolower((unsigned char)text[strspn(text, " ")]);
            return count * (unit == 'b' ? 1 : unit == 'm' ? 0x1p20 : unit == 'g' ? 0x1p30 : 0x1p10);
        }
    }
    return 0;
}

/* OpenMP ends the process if it cannot start a thread. Under a cap on memory no probe rules that
 * out, as another thread may allocate next. */
static bool is_safe_to_start(int threads) {
    double stack = stack_setting();
    return (stack == 0 || (stack >= LEAST_STACK_BYTES && stack < 0x1p40)) &&
           !nds_is_address_space_capped() && nds_can_start_threads(threads, (size_t)stack);
}

nds_openmp_team nds_identify_team(nds_openmp runtime, int least, const nds_census *census) {
    nds_openmp_team team = {.runtime = runtime};
    int asked = (int)nds_min(nds_max(least, runtime.get_max_threads()), census->count + 1);
    cpu_set_t cpus;
    if (asked < 2 || asked > NDS_MAX_THREADS || runtime.get_dynamic() ||
        sched_getaffinity(0, sizeof cpus, &cpus) != 0 || !is_safe_to_start(asked - 1)) {
        return team;
    }
    sigset_t signals;
    pthread_sigmask(SIG_BLOCK, NULL, &signals);
    nds_block_signals();
    run_region(&runtime, asked, NULL);
    pthread_sigmask(SIG_SETMASK, &signals, NULL);
    int size = 1;
    for (int number = 1; number < asked; number++) {
        size += nds_census_has(census, region.threads[number]);
    }
    if (size == 1) {
        runtime.pause_resource_all(OMP_PAUSE_SOFT);
        /* Under OMP_PROC_BIND, a thread's first region binds it to one place. */
        sched_setaffinity(0, sizeof cpus, &cpus);
        return team;
    }
    if (size < asked) {
        run_region(&runtime, size, NULL);
    }
    return (nds_openmp_team){runtime, size, region.threads[1], region.threads[size - 1]};
}
#endif
