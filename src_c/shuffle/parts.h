/* Single steps of a shuffle. The kernels here use the first two, and pyx/shuffle_parts.pxi offers
 * them to callers whose array is spread over several machines. These trust their arguments. */
#ifndef NDS_PARTS_H
#define NDS_PARTS_H

#include "shuffle/stream.h"

/* The labels, of so many bits, of `n` items from `address` on. */
void nds_labels(nds_stream stream, int64_t address, int64_t n, int bits, uint16_t *out);

/* Fills `out` with 0 .. n-1, as integers of `width` 4 or 8, in the order of the bucket that starts
 * at `address`. */
void nds_bucket_order(nds_stream stream, int64_t address, char *out, int64_t n, int64_t width);

/* nds_permuted() for consecutive lanes of a stream, the first of them at `origin`. */
nds_status nds_permuted_lanes(const nds_array *array, int axis, nds_stream stream, int64_t origin,
                              const nds_array *out);

#endif
