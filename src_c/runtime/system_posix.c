#define _GNU_SOURCE
#include "runtime/system.h"

#ifndef _WIN32
#include <dlfcn.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <time.h>

static void *enter_thread(void *argument) {
    nds_thread *thread = argument;
#ifdef __linux__
    pthread_setname_np(pthread_self(), NDS_THREAD_NAME);
#endif
    thread->run(thread->number);
    return NULL;
}

void nds_block_signals(void) {
    /* These are about the thread itself: crash reporters and profilers need them. */
    static const int own[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPROF};
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof own / sizeof *own; i++) {
        sigdelset(&blocked, own[i]);
    }
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);
}

bool nds_start_thread(nds_thread *thread, size_t stack_bytes) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (stack_bytes) {
        pthread_attr_setstacksize(&attributes, stack_bytes);
    }
    sigset_t callers;
    pthread_sigmask(SIG_BLOCK, NULL, &callers);
    nds_block_signals();
    int error = pthread_create(&thread->handle, &attributes, enter_thread, thread);
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    pthread_attr_destroy(&attributes);
    return !error;
}

/* No wait lets its thread be cancelled, since workers may be using that thread's stack. */
void nds_join_thread(nds_thread *thread) {
    int cancellable;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellable);
    pthread_join(thread->handle, NULL);
    pthread_setcancelstate(cancellable, &cancellable);
}

void nds_set_thread_flag(nds_thread_flag *flag, bool value) {
    pthread_key_t key;
    if (!nds_atomic_load(&flag->key_plus_one) && pthread_key_create(&key, NULL) == 0 &&
        !nds_atomic_replace(&flag->key_plus_one, 0, (int64_t)key + 1)) {
        pthread_key_delete(key);
    }
    int64_t stored = nds_atomic_load(&flag->key_plus_one);
    if (stored) {
        pthread_setspecific((pthread_key_t)(stored - 1), value ? flag : NULL);
    }
}

bool nds_get_thread_flag(nds_thread_flag *flag) {
    int64_t stored = nds_atomic_load(&flag->key_plus_one);
    return stored && pthread_getspecific((pthread_key_t)(stored - 1));
}

void nds_event_init(nds_event *event) {
    *event = (nds_event){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, false};
}

void nds_event_set(nds_event *event) {
    pthread_mutex_lock(&event->mutex);
    event->set = true;
    pthread_mutex_unlock(&event->mutex);
    pthread_cond_signal(&event->changed);
}

bool nds_event_wait(nds_event *event, int seconds) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += seconds;
    int cancellable, late = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellable);
    pthread_mutex_lock(&event->mutex);
    while (!event->set && !late) {
        late = seconds == NDS_FOR_EVER
                   ? pthread_cond_wait(&event->changed, &event->mutex)
                   : pthread_cond_timedwait(&event->changed, &event->mutex, &deadline);
    }
    bool was_set = event->set;
    event->set = false;
    pthread_mutex_unlock(&event->mutex);
    pthread_setcancelstate(cancellable, &cancellable);
    return was_set;
}

int64_t nds_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

void nds_yield(void) {
    sched_yield();
}

void *nds_pin_library(nds_function function) {
    void *address;
    memcpy(&address, &function, sizeof address);
    Dl_info library;
    return dladdr(address, &library)
               ? dlopen(library.dli_fname, RTLD_LAZY | RTLD_LOCAL | RTLD_NOLOAD | RTLD_NODELETE)
               : NULL;
}
#endif
