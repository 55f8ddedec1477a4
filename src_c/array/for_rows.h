/* Sharing rows of uneven length among threads: those of a ragged array, or the buckets of a sort.
 */
#ifndef NDS_FOR_ROWS_H
#define NDS_FOR_ROWS_H

#include "ndsift.h"

typedef struct {
    int64_t item_cost;
    int64_t long_from; /* a row of so many items can use every thread by itself */
    /* Runs on any thread, for consecutive rows that are all short. */
    nds_status (*short_rows)(const void *job, int64_t first, int64_t end);
    /* Runs on the calling thread, for one row at a time. */
    nds_status (*long_row)(const void *job, int64_t row);
} nds_row_work;

/* Threads get equal shares of items, not of rows. The only failure is NDS_NO_MEMORY. */
nds_status nds_for_rows(nds_rows rows, const nds_row_work *work, const void *job);

#endif
