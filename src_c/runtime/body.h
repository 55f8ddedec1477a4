/* The body of a parallel loop. */
#ifndef NDS_BODY_H
#define NDS_BODY_H

#include "runtime/status.h"

/* Consecutive units of work, and memory that no other running body uses. */
typedef struct {
    int64_t first;
    int64_t end;
    char *scratch;
} nds_range;

/* Returns the lowest position of bad input in its range, or NDS_NO_FAULT. */
typedef int64_t (*nds_body)(const void *job, nds_range range);

#endif
