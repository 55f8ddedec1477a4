/* Makes the swaps of Fisher-Yates on slices, in place.
 *
 * The swaps depend on each other, so threads share out the parts of a slice instead: its lanes, and
 * strips of wide items. Each part goes through all the swaps by itself. Until the last has
 * finished, a slice may hold parts of different slices. So slices of several parts must be in
 * private memory: see target.h. */
#ifndef NDS_SWAPS_H
#define NDS_SWAPS_H

#include "select/transfer.h"

/* Swaps each position in ascending order with its partner. The transfer's source is its
 * destination. */
void nds_swap_slices(const nds_transfer *transfer, const uint32_t *partners);

/* How many threads could share those swaps. */
int64_t nds_most_swap_threads(const nds_transfer *transfer);

#endif
