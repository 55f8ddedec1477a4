/* Step 2 of a shuffle: the swaps inside a bucket. Each position in ascending order is swapped with
 * its *partner*, a random position of the bucket that is not after it. */
#ifndef NDS_FISHER_YATES_H
#define NDS_FISHER_YATES_H

#include "array/copy.h"
#include "array/view.h"
#include "shuffle/stream.h"

/* One position's time, in the units of nds_parallel_for(). */
enum { NDS_SHUFFLE_COST = 32 };

/* Writes the partners of a bucket's positions from `p` on, where `address` is that of its start.
 * Returns how many: at least one, and at most `n` and NDS_DRAW_WORDS. */
int64_t nds_draw_partners(nds_draws *draws, int64_t address, int64_t p, int64_t n,
                          uint32_t *partners);

/* Shuffles each line as a bucket of `n` items, in place. Addresses run on from line to line. */
void nds_fisher_yates(nds_draws *draws, int64_t address, nds_grid buckets, int64_t lines, int64_t n,
                      int64_t width);

/* Shuffles items [first, first + n) of a view as one bucket. */
void nds_fisher_yates_view(nds_draws *draws, int64_t address, const nds_view *view, int64_t first,
                           int64_t n);

/* The same for ragged rows of contiguous items, whose positions are their addresses. */
void nds_fisher_yates_rows(nds_draws *draws, char *items, nds_rows rows, int64_t width);

#endif
