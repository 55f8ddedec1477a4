/* Clearing a block's table, and passing what it has gathered on to the target. All of these need
 * the default floating-point mode. */
#ifndef NDS_COMBINE_TABLE_H
#define NDS_COMBINE_TABLE_H

#include "combine/cells.h"

/* Sets `n` columns of the target, from `first` on, to the write's fill. */
void nds_fill_target(const nds_slab *slab, int64_t first, int64_t n);

void nds_clear_table(const nds_cell_block *block);
/* Combines the table of `later` writes to the same cells into the block's. */
void nds_merge_table(const nds_cell_block *block, const nds_cell_block *later);
void nds_finish_table(const nds_cell_block *block);

/* For a sum of floats in place: the same, for only the cells that a batch names. */
void nds_clear_named_cells(const nds_cell_block *block, const nds_batch *batch);
void nds_finish_named_cells(const nds_cell_block *block, const nds_batch *batch);

#endif
