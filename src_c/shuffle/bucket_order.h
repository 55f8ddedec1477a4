/* The order that Fisher-Yates gives one bucket, worked out on many threads. */
#ifndef NDS_BUCKET_ORDER_H
#define NDS_BUCKET_ORDER_H

#include "shuffle/stream.h"

/* Whether the function below, and a gather by its order, would now beat one thread's swaps. */
bool nds_is_bucket_worth_sharing(int64_t n);

/* As nds_bucket_order(), for `n` up to NDS_ONE_BUCKET. Threads take about four times the work
 * between them, and 10 bytes of scratch for each position, or 14 for a `width` of 8. So it uses
 * just one unless it can have many, and that scratch. */
void nds_parallel_bucket_order(nds_stream stream, int64_t address, char *out, int64_t n,
                               int64_t width);

/* Sets the bit of the lowest position in each cycle of that order, and clears all the others. */
void nds_find_cycle_starts(nds_stream stream, int64_t address, uint64_t *bits, int64_t n);

#endif
