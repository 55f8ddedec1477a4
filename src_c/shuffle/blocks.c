#include "shuffle/blocks.h"

#include "array/items.h"

static nds_grid block_at(const nds_blocks *blocks, int64_t index) {
    return nds_items_from(blocks->items, index * blocks->length);
}

static void read_block(const nds_blocks *blocks, char *to, int64_t index) {
    nds_read_lane(to, blocks->items, index * blocks->length, blocks->length, blocks->width);
}

static void write_block(const nds_blocks *blocks, int64_t index, char *from) {
    nds_write_lane(blocks->items, index * blocks->length, from, blocks->length, blocks->width);
}

static void copy_block(const nds_blocks *blocks, int64_t to, int64_t from) {
    if (blocks->items.view) {
        char staged[NDS_LARGEST_BLOCK];
        read_block(blocks, staged, from);
        write_block(blocks, to, staged);
    } else {
        nds_copy_grid(block_at(blocks, to), block_at(blocks, from), 1, blocks->length,
                      blocks->width);
    }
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
        if (later != NDS_NO_BLOCK && !blocks->items.view) {
            NDS_PREFETCH(blocks->sources + later);
            nds_prefetch_span(block_at(blocks, later).data, 0,
                              blocks->length * blocks->width + NDS_CACHE_LINE);
        }
        copy_block(blocks, to, from);
        to = from;
    }
}

void nds_fill_block_chain(const nds_blocks *blocks, int64_t free_block) {
    fill_until(blocks, free_block, NDS_NO_BLOCK);
}

void nds_rotate_block_cycles(const nds_blocks *blocks, char *spare) {
    for (int64_t first = 0; first < blocks->count; first++) {
        if (blocks->sources[first] != NDS_NO_BLOCK) {
            read_block(blocks, spare, first);
            write_block(blocks, fill_until(blocks, first, first), spare);
        }
    }
}
