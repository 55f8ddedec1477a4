#include "runtime/host.h"

#include "runtime/atomic.h"
#include "runtime/system.h"

static nds_atomic holds;  /* Any thread raises it before it uses OpenMP, and lowers it after. */
static nds_atomic ending; /* The thread that exits sets it, once. */

bool nds_hold_exit(void) {
    nds_atomic_add(&holds, 1);
    if (nds_atomic_load(&ending)) {
        nds_allow_exit();
        return false;
    }
    return true;
}

void nds_allow_exit(void) {
    nds_atomic_add(&holds, -1);
}

/* Windows stops the other threads before it shuts any library down. */
#ifndef _WIN32
/* The wait is bounded, since a signal handler may call exit() on the very thread that holds it. */
__attribute__((destructor)) static void wait_for_holds(void) {
    enum { LONGEST_WAIT_NS = 1000000000 };
    int64_t deadline = nds_nanoseconds() + LONGEST_WAIT_NS;
    nds_atomic_store(&ending, true);
    while (nds_atomic_load(&holds) > 0 && !nds_is_forked_child() && nds_nanoseconds() < deadline) {
        nds_yield();
    }
}
#endif
