/* The one indexed writer, behind scatter, put_along, the gradients, group_reduce and bincount.
 *
 * Each key names a cell of the target, and brings a value or a row of values. Whatever the number
 * of threads, a cell gets its values in the C order of the keys. The one exception is a sum of
 * floats over few cells, which is added in chunks that depend on the shapes and keys alone. */
#ifndef NDS_WRITER_H
#define NDS_WRITER_H

#include "combine/write.h"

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
