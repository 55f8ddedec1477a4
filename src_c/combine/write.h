/* What the indexed writer is asked to do. */
#ifndef NDS_COMBINE_WRITE_H
#define NDS_COMBINE_WRITE_H

#include "runtime/status.h"

/* What comes with each key. */
enum { NDS_VALUES, NDS_WEIGHTS, NDS_VALID, NDS_OPERANDS };

/* The caller has checked that the arrays are valid, and that their shapes and types agree. */
typedef struct {
    /* One array that counts in C order within the indexed axes, or one array for each of them. */
    const nds_array *keys;
    int key_count;
    nds_mode mode;
    const int64_t *ignore; /* NULL, or a key to leave out */
    uint64_t exempt;       /* bit k: coordinate k has no such key */
    /* Any may be NULL. Their shapes start with that of the keys. */
    const nds_array *operands[NDS_OPERANDS];
    bool skip_nan;
    /* The first is the *target*. If there are more, all are contiguous and have one shape. */
    const nds_group_result *results;
    int result_count;
    /* Bit k stands for axis k. In order, the axes of the target that are not indexed go with the
     * lane axes of the keys, and then with the further axes of the values. */
    uint64_t indexed_axes;
    uint64_t lane_axes;
    /* In place, values are combined with what the target holds. Only the cells that they name are
     * written, and none if the call fails. Otherwise all of each result is set. */
    bool in_place;
    /* The one reduction is NDS_LAST, and items are only bytes. */
    bool copies;
    /* Floats are added in the target's own type, strictly in order. */
    bool ordered;
    /* Extremes keep their positions, although no result asks for them. */
    bool keeps_positions;
    /* NULL, or where a search notes the first cell with no values, or -1. */
    int64_t *first_empty;
} nds_write;

#endif
