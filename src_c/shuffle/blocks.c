#include "shuffle/blocks.h"

#include "array/items.h"

static nds_grid block_at(const nds_blocks *blocks, int64_t index) {
    return (nds_grid){blocks->items.data + index * blocks->items.line_step, 0, blocks->items.step};
}

static void copy_block(const nds_blocks *blocks, nds_grid to, nds_grid from) {
    nds_copy_grid(to, from, 1, blocks->length, blocks->width);
}

/* Fills `to` from its source, and so on, until a block's source is `stop`. Returns that block,
 * which is not filled. */
static int64_t fill_until(const nds_blocks *blocks, int64_t to, int64_t stop) {
    for (;;) {
        int64_t from = blocks->sources[to];
        blocks->sources[to] = NDS_NO_BLOCK;
        if (from == stop) {
            return to;
        }
        int64_t next = blocks->sources[from];
        /* The block that is copied two moves from now arrives meanwhile. */
        int64_t later = next == NDS_NO_BLOCK ? next : blocks->sources[next];
        if (later != NDS_NO_BLOCK) {
            NDS_PREFETCH(blocks->sources + later);
            nds_prefetch_span(block_at(blocks, later).data, 0,
                              blocks->length * blocks->width + NDS_CACHE_LINE);
        }
        copy_block(blocks, block_at(blocks, to), block_at(blocks, from));
        to = from;
    }
}

void nds_fill_block_chain(const nds_blocks *blocks, int64_t free_block) {
    fill_until(blocks, free_block, NDS_NO_BLOCK);
}

void nds_rotate_block_cycles(const nds_blocks *blocks, char *spare) {
    nds_grid held = {spare, 0, blocks->width};
    for (int64_t first = 0; first < blocks->count; first++) {
        if (blocks->sources[first] != NDS_NO_BLOCK) {
            copy_block(blocks, held, block_at(blocks, first));
            copy_block(blocks, block_at(blocks, fill_until(blocks, first, first)), held);
        }
    }
}
