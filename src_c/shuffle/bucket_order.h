/* The order that Fisher-Yates gives one bucket, worked out on many threads. */
#ifndef NDS_BUCKET_ORDER_H
#define NDS_BUCKET_ORDER_H

#include "shuffle/stream.h"

/* As nds_bucket_order() with a `width` of 4, for `n` up to NDS_ONE_BUCKET. Threads take about three
 * times the work between them, and 10 bytes of scratch for each position. So it uses just one
 * unless it can have many, and that scratch. */
void nds_parallel_bucket_order(nds_stream stream, int64_t address, int32_t *out, int64_t n);

/* Sets the bit of the lowest position in each cycle of that order, and clears all the others. */
void nds_find_cycle_starts(nds_stream stream, int64_t address, uint64_t *bits, int64_t n);

#endif
