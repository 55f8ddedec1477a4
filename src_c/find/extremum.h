/* The reducer behind argmin and argmax. */
#ifndef NDS_EXTREMUM_H
#define NDS_EXTREMUM_H

#include "find/reduce.h"
#include "simd/ranking.h"

typedef struct {
    nds_reducer base;
    nds_ranking ranking;
    bool one_result;
    /* Any thread may write these two while the reduction runs. Whichever store wins is right, so
     * they need no lock. */
    volatile int64_t settled_at; /* with `one_result`, a position that holds the unbeatable key */
    volatile bool any_empty;
} nds_extremum;

void nds_extremum_init(nds_extremum *self, const nds_array *array, unsigned options);
/* Turns a search of floats into one of pairs of them, which has no `rows`. */
void nds_search_complex_items(nds_extremum *self);

#endif
