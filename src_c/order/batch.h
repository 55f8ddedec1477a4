/* The best items of each of many short rows. Dense lanes and ragged rows both come here. */
#ifndef NDS_ORDER_BATCH_H
#define NDS_ORDER_BATCH_H

#include "order/arena.h"
#include "order/candidates.h"

typedef struct {
    const nds_keying *keying;
    char *keys;
    nds_sorter sorter;
} nds_batcher;

/* For batches of up to `items` items, in rows of up to `longest`. Neither may exceed NDS_KEY_BATCH.
 */
nds_batcher nds_claim_batcher(nds_arena *arena, const nds_keying *keying, int64_t items,
                              int64_t longest);

/* Finds the best items of each row, in order. `rows` has the offsets of the rows in `items`, and
 * `best` has those of their results, so row i has k = best[i + 1] - best[i]. Each array is
 * contiguous, and starts at its first offset. `indices` must be able to hold NDS_FEW_KEYS more, and
 * `values` may be NULL. */
void nds_best_of_batch(const nds_batcher *batcher, const char *items, nds_rows rows,
                       const int64_t *best, char *values, int64_t *indices);

#endif
