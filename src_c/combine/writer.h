/* The one indexed writer, behind scatter, put_along, the gradients, group_reduce and bincount.
 *
 * Each key names a cell of the target, and brings a value or a row of values. Whatever the number
 * of threads, a cell gets its values in the C order of the keys. The one exception is a sum of
 * floats over few cells, which is added in chunks that depend on the shapes and keys alone. */
#ifndef NDS_WRITER_H
#define NDS_WRITER_H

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

nds_status nds_write_indexed(const nds_write *write, nds_fault *fault);

/* Whether `values` can be summed into `target`, or give it their minimum or maximum, as
 * nds_put_along_reduce() describes. */
bool nds_can_reduce_alike(const nds_array *values, const nds_array *target,
                          nds_reduction reduction);

/* The first `count` axes, as bits. */
NDS_INLINE uint64_t nds_leading_axes(int count) {
    return count == 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

#endif
