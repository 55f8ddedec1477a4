#include "sample/sum_tree.h"

#include <string.h>

#include "runtime/memory.h"
#include "sample/lanes.h"

enum {
    BLOCK = NDS_BLOCK_WEIGHTS,
    MOST_LEVELS = 8, /* for NDS_MAX_LANE weights */
    /* So many draws go down the tree together, so that their loads overlap. */
    DRAWS_TOGETHER = 32,
    WALK_COST = 96,
};

/* A draw on its way down. Its value is `whole` + `fraction` / 2**64 times 2**unit_exponent. */
typedef struct {
    uint64_t whole, fraction;
    int64_t unit_exponent;
    int64_t index; /* of the block to search next; in the end, of the item */
} point;

NDS_INLINE point random_point(int64_t pair, const nds_weight_block *top) {
    return (point){nds_multiply_high((uint64_t)pair, top->total), (uint64_t)pair * top->total,
                   top->unit_exponent, 0};
}

/* Returns the last of a block's starts that is at most `value`. Two rounds of independent
 * comparisons finish sooner than a binary search. */
NDS_INLINE int64_t search(const uint64_t *starts, uint64_t value) {
    int64_t eighth = 0, within = 0;
    for (int64_t i = 8; i < BLOCK; i += 8) {
        eighth += starts[i] <= value;
    }
    for (int64_t i = 1; i < 8; i++) {
        within += starts[8 * eighth + i] <= value;
    }
    return 8 * eighth + within;
}

/* Moves a point from a block of a level of `count` numbers to the number in which it lies. The mask
 * and the minimum change nothing, unless another thread is rewriting the weights. */
NDS_INLINE void step_down(point *at, const nds_weight_block *block, int64_t count) {
    int64_t finer = (at->unit_exponent - block->unit_exponent) & 63;
    uint64_t whole = at->whole << finer | at->fraction >> 1 >> (63 - finer);
    int64_t found = search(block->starts, whole);
    *at = (point){whole - block->starts[found], at->fraction << finer, block->unit_exponent,
                  nds_min(at->index * BLOCK + found, count - 1)};
}

/* Accumulates the `n` weights from `first` on, but for those whose bits are set in `drawn`. Like
 * the functions that call it, it returns false if a weight is bad. */
static bool read_block(nds_weight_block *block, nds_weight_reader *reader, int64_t first, int64_t n,
                       uint64_t drawn) {
    const char *weights = nds_read_weights(reader, first, n, n);
    union {
        uint16_t of_2[BLOCK];
        uint32_t of_4[BLOCK];
        uint64_t of_8[BLOCK];
    } copy;
    if (drawn) {
        weights = memcpy(&copy, weights, (size_t)(BLOCK * reader->width));
    }
    for (; drawn; drawn &= drawn - 1) {
        int i = nds_lowest_bit(drawn);
        if (reader->width == 2) {
            copy.of_2[i] = 0;
        } else if (reader->width == 4) {
            copy.of_4[i] = 0;
        } else {
            copy.of_8[i] = 0;
        }
    }
    return NDS_SIMD(weights)->accumulate(block, weights, n, reader->format);
}

/* While a level is built, each thread writes its own blocks, and their sums on the level above.
 * Draws with replacement only read the tree, and those without run on one thread. */
typedef struct {
    const nds_view *view;
    int64_t first; /* the position of the lane's first weight in the view */
    int levels;
    int64_t counts[MOST_LEVELS + 1];       /* the numbers on each level; past the top, 1 */
    nds_weight *numbers[MOST_LEVELS + 1];  /* NULL on level 0, which stays in the caller's array */
    nds_weight_block *blocks[MOST_LEVELS]; /* on level 0, NULL if they are read again when needed */
    uint64_t *drawn;                       /* a bit for each item; NULL with replacement */
    int64_t *out;
} sum_tree;

static bool allocate_tree(sum_tree *tree, nds_tree_scratch *scratch, int64_t draws, bool replace) {
    const int64_t block_words = sizeof(nds_weight_block) / sizeof(uint64_t);
    int64_t *counts = tree->counts;
    do {
        counts[tree->levels + 1] = nds_ceil_div(counts[tree->levels], BLOCK);
    } while (counts[++tree->levels] > 1);
    /* The blocks of level 0 are stored only if there is about a draw for each. */
    int lowest_stored = draws + 1 >= counts[1] ? 0 : 1;
    int64_t words = replace ? 0 : counts[1];
    for (int level = 0; level < tree->levels; level++) {
        words += counts[level + 1] * (level >= lowest_stored ? block_words + 1 : 1) + BLOCK;
    }
    if (words > scratch->count) {
        nds_free(scratch->words);
        scratch->words = nds_allocate(words, sizeof *scratch->words);
        scratch->count = words;
        if (!scratch->words) {
            return false;
        }
    }
    uint64_t *next = scratch->words;
    for (int level = 0; level < tree->levels; level++) {
        /* The last block of a level is read whole. */
        tree->numbers[level + 1] = next;
        next += counts[level + 1] + BLOCK;
        if (level >= lowest_stored) {
            tree->blocks[level] = (nds_weight_block *)(void *)next;
            next += counts[level + 1] * block_words;
        }
    }
    tree->drawn = replace ? NULL : memset(next, 0, (size_t)counts[1] * sizeof *next);
    return true;
}

/* Accumulates block `index` of a level into `block`. */
static bool read_tree_block(const sum_tree *tree, nds_weight_reader *reader, int level,
                            int64_t index, nds_weight_block *block) {
    int64_t first = index * BLOCK, n = nds_min(BLOCK, tree->counts[level] - first);
    if (level == 0) {
        uint64_t drawn = tree->drawn ? tree->drawn[index] : 0;
        return read_block(block, reader, tree->first + first, n, drawn);
    }
    const char *numbers = (const char *)(tree->numbers[level] + first);
    return NDS_SIMD(weights)->accumulate(block, numbers, n, NDS_AS_WEIGHT);
}

/* Works out one block, and its sum on the level above, from the numbers in it. */
static bool build_block(const sum_tree *tree, nds_weight_reader *reader, int level, int64_t index) {
    nds_weight_block unstored,
        *block = tree->blocks[level] ? tree->blocks[level] + index : &unstored;
    bool valid = read_tree_block(tree, reader, level, index, block);
    tree->numbers[level + 1][index] = nds_weight_of_total(block->total, block->unit_exponent);
    return valid;
}

typedef struct {
    const sum_tree *tree;
    int level;
} level_job;

static int64_t build_blocks(const void *context, nds_range blocks) {
    const sum_tree *tree = ((const level_job *)context)->tree;
    int level = ((const level_job *)context)->level;
    nds_weight_reader reader;
    nds_weight_reader_init(&reader, tree->view);
    bool valid = true;
    int64_t index = blocks.first;
    /* Blocks that are not stored need only their sums. This loop is where a long lane spends its
     * time. */
    int64_t summed_end = tree->blocks[level] ? 0 : nds_min(blocks.end, tree->counts[0] / BLOCK);
    while (index < summed_end) {
        int64_t count = nds_min(NDS_WEIGHT_WINDOW / BLOCK, summed_end - index), n = count * BLOCK;
        const char *weights = nds_read_weights(&reader, tree->first + index * BLOCK, n, n);
        valid &=
            NDS_SIMD(weights)->sum_blocks(tree->numbers[1] + index, weights, count, reader.format);
        index += count;
    }
    for (; index < blocks.end; index++) {
        valid &= build_block(tree, &reader, level, index);
    }
    return valid ? NDS_NO_FAULT : 0;
}

/* Replaces up to DRAWS_TOGETHER random pairs by their draws. */
static void walk_down(const sum_tree *tree, nds_weight_reader *reader, int64_t *out,
                      int64_t count) {
    point points[DRAWS_TOGETHER];
    for (int64_t i = 0; i < count; i++) {
        points[i] = random_point(out[i], tree->blocks[tree->levels - 1]);
    }
    for (int level = tree->levels - 1; level >= 0; level--) {
        const nds_weight_block *blocks = tree->blocks[level];
        for (int64_t i = 0; i < count; i++) {
            nds_weight_block unstored;
            if (!blocks) {
                read_tree_block(tree, reader, level, points[i].index, &unstored);
            }
            step_down(points + i, blocks ? blocks + points[i].index : &unstored,
                      tree->counts[level]);
        }
    }
    for (int64_t i = 0; i < count; i++) {
        out[i] = points[i].index;
    }
}

static int64_t draw_with_replacement(const void *context, nds_range draws) {
    const sum_tree *tree = context;
    nds_weight_reader reader;
    nds_weight_reader_init(&reader, tree->view);
    for (int64_t i = draws.first; i < draws.end; i += DRAWS_TOGETHER) {
        walk_down(tree, &reader, tree->out + i, nds_min(DRAWS_TOGETHER, draws.end - i));
    }
    return NDS_NO_FAULT;
}

/* `weight` in whole multiples of 2**unit_exponent, of which it has fewer than 2**53. */
static uint64_t whole_units(nds_weight weight, int64_t unit_exponent) {
    uint64_t leading_one = UINT64_C(1) << NDS_FRACTION_BITS;
    int64_t exponent = (int64_t)(weight >> NDS_FRACTION_BITS) - NDS_EXPONENT_OF_ONE;
    int64_t shift = nds_clamp(unit_exponent + NDS_FRACTION_BITS - exponent, 0, 63);
    return weight ? (weight % leading_one + leading_one) >> shift : 0;
}

/* Brings the block that holds a level's number `index` up to date, after that number has fallen.
 * While some number keeps the top exponent, the others are truncated as before, and subtracting is
 * enough. */
static void lower_number(const sum_tree *tree, nds_weight_reader *reader, int level,
                         int64_t index) {
    nds_weight_block *block = tree->blocks[level] ? tree->blocks[level] + index / BLOCK : NULL;
    if (block) {
        int64_t i = index % BLOCK;
        bool is_last = i == BLOCK - 1 || index == tree->counts[level] - 1;
        uint64_t before = (is_last ? block->total : block->starts[i + 1]) - block->starts[i];
        uint64_t after = level ? whole_units(tree->numbers[level][index], block->unit_exponent) : 0;
        block->with_top_exponent -= (before >> NDS_KEPT_BITS) - (after >> NDS_KEPT_BITS);
        if (block->with_top_exponent > 0) {
            NDS_SIMD(weights)->subtract_after(block, i, before - after);
            tree->numbers[level + 1][index / BLOCK] =
                nds_weight_of_total(block->total, block->unit_exponent);
            return;
        }
    }
    build_block(tree, reader, level, index / BLOCK);
}

/* Returns false if too few weights are positive. */
static bool draw_without_replacement(const sum_tree *tree, nds_weight_reader *reader,
                                     int64_t draws) {
    for (int64_t i = 0; i < draws; i++) {
        if (tree->numbers[tree->levels][0] == 0) {
            return false;
        }
        walk_down(tree, reader, tree->out + i, 1);
        int64_t index = tree->out[i];
        tree->drawn[index / BLOCK] |= UINT64_C(1) << index % BLOCK;
        for (int level = 0; level < tree->levels && i + 1 < draws; level++) {
            lower_number(tree, reader, level, index);
            index /= BLOCK;
        }
    }
    return true;
}

static bool build_and_draw(const sum_tree *tree, nds_weight_reader *reader, int64_t draws,
                           bool threaded) {
    for (int level = 0; level < tree->levels; level++) {
        int64_t cost = BLOCK * (nds_view_cost(tree->view) + (tree->blocks[level] ? 8 : 0));
        if (nds_run_loop(threaded, tree->counts[level + 1], cost, build_blocks,
                         &(level_job){tree, level}) != NDS_NO_FAULT) {
            return false;
        }
    }
    if (tree->drawn) {
        return draw_without_replacement(tree, reader, draws);
    }
    if (tree->numbers[tree->levels][0] == 0) {
        return draws == 0;
    }
    nds_run_loop(threaded, draws, WALK_COST * tree->levels, draw_with_replacement, tree);
    return true;
}

nds_status nds_sample_sum_tree(nds_weight_reader *reader, nds_tree_scratch *scratch,
                               nds_weighted_lane lane, bool replace, bool threaded) {
    sum_tree tree = {
        .view = reader->view, .first = lane.first, .counts = {lane.n}, .out = lane.out};
    if (!allocate_tree(&tree, scratch, lane.draws, replace)) {
        return NDS_NO_MEMORY;
    }
    return build_and_draw(&tree, reader, lane.draws, threaded) ? NDS_OK : NDS_BAD_ARGUMENT;
}
