/* Passing what a block's table has gathered on to the results. Both need the default
 * floating-point mode. */
#ifndef NDS_COMBINE_FINISH_H
#define NDS_COMBINE_FINISH_H

#include "combine/cells.h"

void nds_finish_table(const nds_cell_block *block);

/* The same for a write in place, and only for the cells that a batch names. */
void nds_finish_named_cells(const nds_cell_block *block, const nds_batch *batch);

#endif
