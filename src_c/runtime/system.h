/* Threads, events and clocks, on POSIX and on Windows. */
#ifndef NDS_SYSTEM_H
#define NDS_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/atomic.h"

#ifdef _WIN32
typedef void *nds_thread_handle;
typedef struct {
    void *mutex;   /* an SRWLOCK */
    void *changed; /* a CONDITION_VARIABLE */
    bool set;
} nds_event;
#else
#include <pthread.h>
typedef pthread_t nds_thread_handle;
typedef struct {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    bool set;
} nds_event;

/* This thread, and those that it starts from now on, then take none of the process's signals. */
void nds_block_signals(void);
#endif

typedef struct {
    void (*run)(int number);
    int number;
    nds_thread_handle handle;
} nds_thread;

/* Linux shows the threads that we start by this name. */
#define NDS_THREAD_NAME "ndsift worker"

/* Calls thread->run on a thread that takes none of the process's signals. `stack_bytes` is 0 for
 * the system's default. `thread` must stay in place until it is joined. */
bool nds_start_thread(nds_thread *thread, size_t stack_bytes);
void nds_join_thread(nds_thread *thread);

/* A bool that each thread has its own copy of, false at first. It stands in for _Thread_local,
 * which glibc allocates on a thread's first use of it, ending the process if it cannot. Here, a
 * flag that cannot be stored merely stays false. */
typedef struct {
    nds_atomic key_plus_one; /* The first thread to set the flag writes this, once. */
} nds_thread_flag;

void nds_set_thread_flag(nds_thread_flag *flag, bool value);
bool nds_get_thread_flag(nds_thread_flag *flag);

/* An event stays set until one waiter has seen it. */
void nds_event_init(nds_event *event);
void nds_event_set(nds_event *event);
/* Returns false if the time ran out. */
bool nds_event_wait(nds_event *event, int seconds);
#define NDS_FOR_EVER 0

/* A monotonic clock. */
int64_t nds_nanoseconds(void);

/* Offers this CPU to any other thread that is waiting for it. */
void nds_yield(void);

/* Keeps the library that holds `function` loaded for good, and returns its handle or NULL. */
typedef void (*nds_function)(void);
void *nds_pin_library(nds_function function);

#endif
