/* The one indexed writer, behind scatter, put_along, the gradients, group_reduce and bincount.
 *
 * Each key names a cell of the target, and brings a value or a row of values. Whatever the number
 * of threads, a cell gets its values in the C order of the keys. The one exception is a sum of
 * floats, which may be added in the chunks that chunks.h describes. */
#ifndef NDS_WRITER_H
#define NDS_WRITER_H

#include "combine/write.h"

nds_status nds_write_indexed(const nds_write *write, nds_fault *fault);

/* Whether the types of two valid arrays suit one of the reductions of nds_put_along_reduce(). */
bool nds_can_reduce_into(const nds_array *values, const nds_array *out, nds_reduction reduction);

/* The first `count` axes, as bits. */
NDS_INLINE uint64_t nds_leading_axes(int count) {
    return count == 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

#endif
