/* Rearranges the blocks of a lane in place. A block is a run of `length` items.
 *
 * Some blocks are free: their items are held elsewhere. The moves therefore form chains, each of
 * which starts at a free block, and closed cycles. */
#ifndef NDS_BLOCKS_H
#define NDS_BLOCKS_H

#include "shuffle/lane.h"

/* In `sources`: nothing is to be moved into this block. */
#define NDS_NO_BLOCK INT64_C(-1)

enum { NDS_LARGEST_BLOCK = 4096 }; /* in bytes */

typedef struct {
    nds_lane items;
    int64_t length;
    int64_t width;
    int64_t count;
    /* For each block, the one whose items it is to get. No two name the same. The thread that fills
     * a block clears its entry. */
    int64_t *sources;
} nds_blocks;

/* Fills a free block from its source, then that source from its own, and so on. Chains from
 * different blocks never meet, so threads can follow them at once. */
void nds_fill_block_chain(const nds_blocks *blocks, int64_t free_block);

/* Makes the moves that are left once every chain is filled. `spare` can hold one block. */
void nds_rotate_block_cycles(const nds_blocks *blocks, char *spare);

#endif
