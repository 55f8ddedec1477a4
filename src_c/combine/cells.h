/* A block is a range of a slab's cells that one thread writes by itself, a batch at a time. */
#ifndef NDS_COMBINE_CELLS_H
#define NDS_COMBINE_CELLS_H

#include "combine/job.h"
#include "runtime/body.h"

/* So many values are converted at once, which keeps several terms of them in L1. */
enum { NDS_PIECE = NDS_BATCH / 2 };

/* One thread's buffers, which are too large for its stack. */
typedef struct {
    int64_t cells[NDS_BATCH + NDS_BATCH_SLACK];
    int64_t kept_cells[NDS_BATCH + NDS_BATCH_SLACK];
    int64_t positions[NDS_BATCH + NDS_BATCH_SLACK];
    int64_t spare[NDS_BATCH];
    char staged[NDS_WIDEST_MOVED * NDS_BATCH];
    int64_t words[NDS_MOST_JOINED * NDS_PIECE]; /* of a piece, for each term in turn */
    int64_t weights[NDS_PIECE];
    uint8_t flags[NDS_PIECE];
    /* NDS_BATCH rows of each operand in turn. */
    char moved[(2 * NDS_WIDEST_MOVED + 8) * NDS_BATCH];
} nds_buffers;

typedef struct {
    const nds_slab *slab;
    nds_buffers *buffers;
    int64_t first;
    int64_t count;
    char *table;       /* NULL if values go straight to the target */
    int64_t copy_step; /* 0, or the bytes from one copy of the table to the next */
    /* NULL, or the only cells of the table that are cleared yet. A scan widens it as keys need, so
     * a chunk whose keys are close together costs only their part of its table. */
    nds_range *cleared;
    int gap_shift; /* of such a table, for nds_spaced() */
} nds_cell_block;

/* Some writes to a block, in order: up to NDS_BATCH, unless they come with `keys`. A visitor may
 * change the cells and the positions. */
typedef struct {
    int64_t n;
    int64_t *cells;                 /* counted from the block's first */
    const char *rows[NDS_OPERANDS]; /* NULL unless they were moved */
    int64_t *positions; /* NULL if they count up from `first`, or if nothing needs them */
    int64_t first;
    const char *keys;  /* in place of the cells: the caller's keys, not yet checked */
    int64_t lane;      /* the first cell of those keys' lane */
    nds_spread spread; /* of those keys */
    nds_ahead *ahead;
} nds_batch;

/* Whole rows, or some columns of one row: NDS_PIECE values at most. */
typedef struct {
    int64_t row;
    int64_t rows;
    int64_t column;
    int64_t columns;
} nds_piece;

/* Moves a piece that starts as zeros on through `rows` rows. Returns false at their end. */
NDS_INLINE bool nds_next_piece(nds_piece *piece, int64_t rows, int64_t columns) {
    piece->column += piece->columns;
    if (piece->column == columns) {
        piece->row += piece->rows;
        piece->column = 0;
    }
    piece->rows =
        nds_min(columns == 1 ? NDS_PIECE : nds_max(NDS_PIECE / columns, 1), rows - piece->row);
    piece->columns = nds_min(NDS_PIECE, columns - piece->column);
    return piece->rows > 0;
}

/* A table starts on a cache line, so that no joined slots straddle two. */
NDS_INLINE char *nds_next_line(char *memory) {
    return memory + (0 - (uintptr_t)memory) % NDS_CACHE_LINE;
}

NDS_INLINE const nds_combiner *nds_combiner_of(const nds_cell_block *block) {
    return block->table ? &block->slab->job->in_table : &block->slab->job->in_target;
}

/* Where a source may put the rows that it moves. */
NDS_INLINE char *nds_moved_rows(const nds_cell_block *block, int operand) {
    char *rows = block->buffers->moved;
    for (int k = 0; k < operand; k++) {
        rows += NDS_BATCH * nds_combiner_of(block)->row_bytes[k];
    }
    return rows;
}

#endif
