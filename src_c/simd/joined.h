/* The steps of several terms in one loop. A step on one slot takes as long as a step on a vector of
 * them, so this is where one pass for several reductions gains most. */
#ifndef NDS_SIMD_JOINED_H
#define NDS_SIMD_JOINED_H

#include "simd/updates.h"

enum { NDS_MOST_JOINED = 8 };

/* The first `count` slots of each cell, which is 2, 4 or 8. Each has one word. */
typedef struct {
    int count;
    /* Bit k: slot k takes NDS_STEP_ADD_REAL, or NDS_STEP_ADD_INTEGER. Else it is NDS_STEP_LOWEST.
     */
    unsigned reals, integers;
    const char *words[NDS_MOST_JOINED]; /* for each slot, one for each value */
} nds_joined;

struct nds_joined_loops {
    /* For single values. It heeds neither `step`, `values` nor `copy_step`. Unless `keys` is NULL
     * they take the place of the cells, and it returns false at one that is out of bounds. This is
     * NULL in a tier whose vectors are too narrow to gain. */
    bool (*update)(const nds_updates *updates, const nds_joined *joined, const nds_raw_keys *keys);
};

NDS_DECLARE_TOPIC(joined);

#endif
