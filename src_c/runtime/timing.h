/* How a shared loop went, as its caller saw it. Times are in nanoseconds. */
#ifndef NDS_TIMING_H
#define NDS_TIMING_H

#include "runtime/compiler.h"

typedef struct {
    /* What all the steps would have taken at the caller's pace; 0 if it took none. */
    int64_t alone;
    int64_t elapsed; /* This includes the waking of helpers, and the wait for them. */
} nds_timing;

#endif
