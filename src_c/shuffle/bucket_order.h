/* The order that Fisher-Yates gives one bucket, worked out on many threads. */
#ifndef NDS_BUCKET_ORDER_H
#define NDS_BUCKET_ORDER_H

#include "shuffle/stream.h"

/* How many times as fast as one thread the function below would be now, or 1. Threads take several
 * times the work between them, so it takes many to gain anything. */
int nds_bucket_order_gain(int64_t n);

/* As nds_bucket_order(), for `n` up to NDS_ONE_BUCKET. It uses threads if they gain, and if it can
 * have 10 bytes of scratch for each position, or 14 for a `width` of 8. */
void nds_parallel_bucket_order(nds_stream stream, int64_t address, char *out, int64_t n,
                               int64_t width);

/* Sets the bit of the lowest position in each cycle of that order, and clears all the others. */
void nds_find_cycle_starts(nds_stream stream, int64_t address, uint64_t *bits, int64_t n);

#endif
