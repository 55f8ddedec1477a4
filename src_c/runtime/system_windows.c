#include "runtime/system.h"

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <process.h>
#include <windows.h>

static unsigned __stdcall enter_thread(void *argument) {
    nds_thread *thread = argument;
    thread->run(thread->number);
    return 0;
}

bool nds_start_thread(nds_thread *thread, size_t stack_bytes) {
    thread->handle = (void *)_beginthreadex(NULL, (unsigned)stack_bytes, enter_thread, thread,
                                            STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    return thread->handle != NULL;
}

void nds_join_thread(nds_thread *thread) {
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
}

void nds_set_thread_flag(nds_thread_flag *flag, bool value) {
    DWORD key;
    if (!nds_atomic_load(&flag->key_plus_one) && (key = TlsAlloc()) != TLS_OUT_OF_INDEXES &&
        !nds_atomic_replace(&flag->key_plus_one, 0, (int64_t)key + 1)) {
        TlsFree(key);
    }
    int64_t stored = nds_atomic_load(&flag->key_plus_one);
    if (stored) {
        TlsSetValue((DWORD)(stored - 1), value ? flag : NULL);
    }
}

bool nds_get_thread_flag(nds_thread_flag *flag) {
    int64_t stored = nds_atomic_load(&flag->key_plus_one);
    return stored && TlsGetValue((DWORD)(stored - 1));
}

void nds_event_init(nds_event *event) {
    InitializeSRWLock((SRWLOCK *)&event->mutex);
    InitializeConditionVariable((CONDITION_VARIABLE *)&event->changed);
    event->set = false;
}

void nds_event_set(nds_event *event) {
    AcquireSRWLockExclusive((SRWLOCK *)&event->mutex);
    event->set = true;
    ReleaseSRWLockExclusive((SRWLOCK *)&event->mutex);
    WakeConditionVariable((CONDITION_VARIABLE *)&event->changed);
}

bool nds_event_wait(nds_event *event, int seconds) {
    SRWLOCK *mutex = (SRWLOCK *)&event->mutex;
    DWORD milliseconds = seconds == NDS_FOR_EVER ? INFINITE : (DWORD)seconds * 1000;
    AcquireSRWLockExclusive(mutex);
    while (!event->set && SleepConditionVariableSRW((CONDITION_VARIABLE *)&event->changed, mutex,
                                                    milliseconds, 0)) {
    }
    bool was_set = event->set;
    event->set = false;
    ReleaseSRWLockExclusive(mutex);
    return was_set;
}

int64_t nds_nanoseconds(void) {
    LARGE_INTEGER ticks, rate;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
    return (int64_t)((double)ticks.QuadPart * 1e9 / (double)rate.QuadPart);
}

void nds_yield(void) {
    SwitchToThread();
}

void *nds_pin_library(nds_function function) {
    HMODULE library = NULL;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       (LPCWSTR)(uintptr_t)function, &library);
    return library;
}
#endif
