/* What the indexed writer is asked to do. */
#ifndef NDS_COMBINE_WRITE_H
#define NDS_COMBINE_WRITE_H

#include "runtime/status.h"

/* The caller has checked that the arrays are valid, and that their shapes and types agree. */
typedef struct {
    nds_reduction reduction;
    /* One array that counts in C order within the indexed axes, or one array for each of them. */
    const nds_array *keys;
    int key_count;
    nds_mode mode;
    const int64_t *ignore; /* NULL, or a key to leave out */
    /* Its shape starts with that of the keys. A sum with no values counts the keys. */
    const nds_array *values;
    const nds_array *target;
    /* Bit k stands for axis k. In order, the axes of the target that are not indexed go with the
     * lane axes of the keys, and then with the further axes of the values. */
    uint64_t indexed_axes;
    uint64_t lane_axes;
    /* In place, values are combined with what the target holds, and a bad key leaves it as it was.
     * Otherwise all of it is set, and a cell with no values gets the item at `fill`. If that is
     * NULL, it gets zero bytes, or NaN as a mean. */
    bool in_place;
    const void *fill;
    /* Floats are added in the target's own type, strictly in order. */
    bool ordered;
    /* NULL, or where an extremum notes the first cell with no values, or -1. */
    int64_t *first_empty;
} nds_write;

#endif
