/* Keeping OpenMP's threads from harming the process. */
#define _GNU_SOURCE
#include "ndsift.h"
#include "runtime/compiler.h"
#include "runtime/host.h"

#ifdef __linux__
#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

/* OpenMP keeps one team for each calling thread. */
static NDS_THREAD_LOCAL int started;

static void *wait_for(void *gate) {
    pthread_mutex_lock(gate);
    pthread_mutex_unlock(gate);
    return NULL;
}

/* A cap on memory or on processes shows only by trying, with all the threads alive at once. */
bool nds_can_start_team(int size) {
    if (size <= started) {
        return true;
    }
    pthread_t threads[NDS_MAX_THREADS];
    pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
    int wanted = size - (int)nds_max(started, 1), made = 0;
    pthread_mutex_lock(&gate);
    while (made < wanted && pthread_create(&threads[made], NULL, wait_for, &gate) == 0) {
        made++;
    }
    pthread_mutex_unlock(&gate);
    for (int i = 0; i < made; i++) {
        pthread_join(threads[i], NULL);
    }
    started = made == wanted ? size : started;
    return made == wanted;
}

void nds_dismiss_team(void) {
    enum { OMP_PAUSE_SOFT = 1 };
    /* Looked up, since the OpenMP in use may be another library's, from before version 5. */
    void *symbol = started ? dlsym(RTLD_DEFAULT, "omp_pause_resource_all") : NULL;
    if (symbol) {
        int (*pause)(int);
        memcpy(&pause, &symbol, sizeof pause);
        pause(OMP_PAUSE_SOFT);
        started = 0;
    }
}

#else
bool nds_can_start_team(int size) {
    (void)size;
    return true;
}

void nds_dismiss_team(void) {}
#endif
