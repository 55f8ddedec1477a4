#ifndef NDS_COMBINE_UPDATE_H
#define NDS_COMBINE_UPDATE_H

#include "combine/cells.h"

/* Combines a batch into the block's table, or into the target. It needs the default floating-point
 * mode. */
void nds_combine_batch(const nds_cell_block *block, const nds_batch *batch);

#endif
