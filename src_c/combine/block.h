/* Applying the writes to one block of cells. */
#ifndef NDS_COMBINE_BLOCK_H
#define NDS_COMBINE_BLOCK_H

#include "combine/cells.h"

typedef void (*nds_visitor)(const nds_cell_block *block, const nds_batch *batch);
/* Shows the visitor all the writes to a block. */
typedef void (*nds_batch_source)(const void *context, const nds_cell_block *block,
                                 nds_visitor visit);

/* Clears, combines and finishes. */
void nds_write_block(const nds_cell_block *block, nds_batch_source source, const void *context);

/* The source that reads the caller's keys. Its context is an nds_range of the slab's writes. */
void nds_scan_writes(const void *context, const nds_cell_block *block, nds_visitor visit);

/* The visitor that combines. Like the functions of table.h, it needs the default floating-point
 * mode. */
void nds_combine_batch(const nds_cell_block *block, const nds_batch *batch);

#endif
