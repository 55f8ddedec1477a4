/* Reordering slices in place, with no copy of the array. */
#ifndef NDS_SWAPS_H
#define NDS_SWAPS_H

#include "select/transfer.h"

/* Swaps each position in ascending order with its partner, in every lane of a transfer whose source
 * is its destination. */
void nds_swap_slices(const nds_transfer *transfer, const char *partners, int64_t partner_width);

#endif
