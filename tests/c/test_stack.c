/* Every entry point stays within the stack that docs/threads.md states. The fuzzer's calls run on a
 * stack that was filled with a pattern, and the deepest byte that changed gives their need. */
#define _POSIX_C_SOURCE 200809L
#include <string.h>

#include "check.h"

#ifdef _WIN32
int main(void) {
    puts("skipped: a Windows thread cannot be given its stack");
    return 0;
}
#else
#include <pthread.h>

#include "runtime/borrow.h"

enum { STACK_BYTES = 1 << 20, PATTERN = 0xA5, CALLS = 3000 };
enum { LIMIT = 44 << 10 };

nds_status check_call(const uint8_t *bytes, size_t count);

static void *run_calls(void *start) {
    char here;
    *(uintptr_t *)start = (uintptr_t)&here;
    for (uint64_t call = 0; call < CALLS; call++) {
#ifdef _OPENMP
        /* Some calls search in vain for a team to borrow, and the last ones have one. */
        nds_set_eager_borrowing(call >= CALLS - 550);
        if (call == CALLS - 500) {
#pragma omp parallel num_threads(2)
            CHECK(start);
        }
#endif
        uint64_t bytes = hash_bytes(1, &call, sizeof call);
        check_call((const uint8_t *)&bytes, sizeof bytes);
    }
    return NULL;
}

int main(void) {
    void *stack;
    CHECK(posix_memalign(&stack, 1 << 16, STACK_BYTES) == 0);
    memset(stack, PATTERN, STACK_BYTES);
    pthread_attr_t attributes;
    pthread_t thread;
    uintptr_t start;
    CHECK(pthread_attr_init(&attributes) == 0);
    CHECK(pthread_attr_setstack(&attributes, stack, STACK_BYTES) == 0);
    CHECK(pthread_create(&thread, &attributes, run_calls, &start) == 0);
    CHECK(pthread_join(thread, NULL) == 0);

    const uint8_t *deepest = stack;
    while (*deepest == PATTERN) {
        deepest++;
    }
    long used = (long)(start - (uintptr_t)deepest);
    printf("the calls used %ld bytes of stack, and borrowed a team %ld times\n", used,
           (long)nds_count_borrowed_loops());
    CHECK(used > 8 << 10 && used <= LIMIT);
    free(stack);
    return 0;
}
#endif
