#define _GNU_SOURCE
#include "runtime/cpus.h"

#ifdef __linux__
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include "runtime/atomic.h"

#ifdef _OPENMP
#include <omp.h>
#endif

enum { WORDS = sizeof(cpu_set_t) / sizeof(int64_t) };

typedef union {
    cpu_set_t set;
    int64_t words[WORDS];
} cpu_mask;

/* The thread that has reserved the helpers writes these, and raises the version after each word
 * that it changes. The workers read them at any time. */
static nds_atomic published[WORDS], published_version;

/* The mask is empty if the machine has more CPUs than a mask can hold. */
static cpu_mask allowed_cpus(void) {
    cpu_mask cpus;
    CPU_ZERO(&cpus.set);
#ifdef _OPENMP
    /* OpenMP has then bound the caller to one place, which the workers must not crowd into. */
    int places = omp_get_proc_bind() == omp_proc_bind_false ? 0 : omp_get_num_places();
    for (int place = 0; place < places; place++) {
        int ids[CPU_SETSIZE], count = omp_get_place_num_procs(place);
        if (count <= CPU_SETSIZE) {
            omp_get_place_proc_ids(place, ids);
            for (int i = 0; i < count; i++) {
                CPU_SET((size_t)ids[i], &cpus.set);
            }
        }
    }
    if (places > 0) {
        return cpus;
    }
#endif
    sched_getaffinity(0, sizeof cpus.set, &cpus.set);
    return cpus;
}

int nds_count_cpus(void) {
    cpu_mask cpus = allowed_cpus();
    int count = CPU_COUNT(&cpus.set);
    return count > 0 ? count : (int)sysconf(_SC_NPROCESSORS_ONLN);
}

void nds_publish_affinity(void) {
    cpu_mask cpus = allowed_cpus();
    for (int word = 0; word < WORDS; word++) {
        if (nds_atomic_load(&published[word]) != cpus.words[word]) {
            nds_atomic_store(&published[word], cpus.words[word]);
            nds_atomic_add(&published_version, 1);
        }
    }
}

/* A mask that was read halfway through a change is put right by the next version. */
void nds_follow_affinity(int64_t *version) {
    int64_t latest = nds_atomic_load(&published_version);
    if (*version != latest) {
        *version = latest;
        cpu_mask cpus;
        for (int word = 0; word < WORDS; word++) {
            cpus.words[word] = nds_atomic_load(&published[word]);
        }
        sched_setaffinity(0, sizeof cpus.set, &cpus.set);
    }
}

/* Linux keeps a niceness for each thread, and 0 names this one. SCHED_IDLE ranks below them all. */
static int niceness_of(pid_t thread) {
    enum { IDLE_NICENESS = 20 };
    return sched_getscheduler(thread) == SCHED_IDLE ? IDLE_NICENESS
                                                    : getpriority(PRIO_PROCESS, (id_t)thread);
}

int nds_thread_niceness(void) {
    return niceness_of(0);
}

int nds_process_niceness(void) {
    return niceness_of(getpid());
}

void nds_take_worker_scheduling(void) {
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, (id_t)getpid()));
    if (sched_getscheduler(getpid()) == SCHED_OTHER) {
        sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
    }
}

#else
#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include "runtime/compiler.h"

/* A mask covers one group of up to 64 CPUs, so it counts only if it has been narrowed. */
int nds_count_cpus(void) {
    DWORD_PTR allowed, all;
    bool narrowed = GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all) && allowed != all;
    return narrowed ? nds_popcount(allowed) : (int)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}
#else
#include <unistd.h>

int nds_count_cpus(void) {
    return (int)sysconf(_SC_NPROCESSORS_ONLN);
}
#endif

/* Elsewhere affinity belongs to the whole process, or does not exist. */
void nds_publish_affinity(void) {}

void nds_follow_affinity(int64_t *version) {
    (void)version;
}

int nds_thread_niceness(void) {
    return 0;
}

int nds_process_niceness(void) {
    return 0;
}

void nds_take_worker_scheduling(void) {}
#endif
