/* A block is a range of a slab's cells that one thread writes by itself, a batch at a time. */
#ifndef NDS_COMBINE_CELLS_H
#define NDS_COMBINE_CELLS_H

#include "combine/job.h"

/* One thread's buffers, which are too large for its stack. */
typedef struct {
    int64_t cells[NDS_BATCH + NDS_BATCH_SLACK];
    int64_t kept_cells[NDS_BATCH + NDS_BATCH_SLACK];
    int64_t positions[NDS_BATCH + NDS_BATCH_SLACK];
    int64_t spare[NDS_BATCH + NDS_BATCH_SLACK];
    int64_t converted[2 * NDS_BATCH + NDS_BATCH_SLACK];
    char moved[NDS_WIDEST_MOVED * NDS_BATCH];
    char staged[NDS_WIDEST_MOVED * NDS_BATCH];
} nds_buffers;

typedef struct {
    const nds_slab *slab;
    nds_buffers *buffers;
    int64_t first;
    int64_t count;
    char *table; /* NULL if values go straight to the target */
    int64_t *counts;
    int64_t copy_step; /* 0, or the bytes from one copy of the table to the next */
} nds_cell_block;

/* Up to NDS_BATCH writes to a block, in order. A visitor may change the cells and the positions. */
typedef struct {
    int64_t n;
    int64_t *cells;     /* counted from the block's first */
    const char *values; /* NULL, unless they were moved */
    int64_t *positions; /* NULL if they count up from `first`, or if nothing needs them */
    int64_t first;
    const char *keys; /* in place of the cells: the caller's keys, not yet checked */
    int64_t lane;     /* the first cell of those keys' lane */
} nds_batch;

/* `memory` has nds_table_bytes() for the block, or is NULL. */
NDS_INLINE nds_cell_block nds_block_of(const nds_slab *slab, void *buffers, int64_t first,
                                       int64_t count, char *memory) {
    const nds_job *job = slab->job;
    char *counts = memory ? memory + count * job->columns * job->in_table.width : NULL;
    return (nds_cell_block){slab, buffers, first, count, memory, (int64_t *)(void *)counts, 0};
}

NDS_INLINE const nds_combiner *nds_combiner_of(const nds_cell_block *block) {
    return block->table ? &block->slab->job->in_table : &block->slab->job->in_target;
}

#endif
