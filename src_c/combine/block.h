/* Applying the writes to one block of cells. */
#ifndef NDS_COMBINE_BLOCK_H
#define NDS_COMBINE_BLOCK_H

#include "combine/cells.h"

typedef void (*nds_visitor)(const nds_cell_block *block, const nds_batch *batch);
/* Shows the visitor some writes to a block. */
typedef void (*nds_batch_source)(const void *context, const nds_cell_block *block,
                                 nds_visitor visit);

/* The source that reads the caller's keys. Its context is an nds_range of the slab's writes. */
void nds_scan_writes(const void *context, const nds_cell_block *block, nds_visitor visit);

/* Combines some of a block's writes with those before them. */
void nds_combine_writes(const nds_cell_block *block, nds_batch_source source, const void *context);

/* Clears, combines all of them, and finishes. */
void nds_write_block(const nds_cell_block *block, nds_batch_source source, const void *context);

/* A thread's scratch for a block of so many cells: its buffers, and a table if it needs one. */
int64_t nds_block_scratch(const nds_job *job, const nds_combiner *combiner, int64_t cells);
nds_cell_block nds_block_in(char *scratch, const nds_slab *slab, const nds_combiner *combiner,
                            int64_t first, int64_t count);

#endif
