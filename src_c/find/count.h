/* The reducer behind count_nonzero. */
#ifndef NDS_COUNT_H
#define NDS_COUNT_H

#include "find/reduce.h"

typedef struct {
    nds_reducer base;
    uint64_t truth_bits;
    int64_t width;
    int64_t repeats; /* how many items each one that is folded stands for */
} nds_counter;

void nds_counter_init(nds_counter *self, const nds_array *array);

#endif
