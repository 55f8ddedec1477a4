/* Clearing and merging the tables of blocks. */
#ifndef NDS_COMBINE_TABLE_H
#define NDS_COMBINE_TABLE_H

#include "combine/cells.h"

/* Sets `n` columns of a result, from `first` on, to its item for an empty cell. */
void nds_fill_result(const nds_slab *slab, const nds_group_result *result, int64_t first,
                     int64_t n);

/* Readies the block's table for values, or else its cells of a new result. */
void nds_clear_block(const nds_cell_block *block);
/* Clears the table until its `cleared` range has these cells, nds_cells_at_once() at a time. */
void nds_clear_up_to(const nds_cell_block *block, int64_t lowest, int64_t highest);
/* For a write in place: clears only the cells that a batch names. */
void nds_clear_named_cells(const nds_cell_block *block, const nds_batch *batch);

/* So many cells are merged and finished at once. */
NDS_INLINE int64_t nds_cells_at_once(const nds_job *job) {
    return nds_max(NDS_PIECE / job->row.columns, 1);
}

/* Combines a table of `later` writes to the same cells into the block's, which has up to NDS_BATCH
 * cells. It needs the default floating-point mode. */
void nds_merge_table(const nds_cell_block *block, const char *later);

#endif
