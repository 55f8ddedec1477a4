#include "combine/block.h"

#include "array/items.h"
#include "combine/finish.h"
#include "combine/table.h"
#include "combine/update.h"
#include "runtime/float_mode.h"
#include "runtime/parallel.h"
#include "select/pick.h"
#include "simd/masks.h"
#include "simd/select.h"

/* Drops the writes that are left out, or that belong to another block. */
static void keep_own_writes(const nds_cell_block *block, nds_batch *batch) {
    const nds_combiner *combiner = nds_combiner_of(block);
    nds_buffers *buffers = block->buffers;
    uint8_t flags[NDS_BATCH];
    uint64_t words[NDS_BATCH / 64];
    int64_t n = batch->n;
    NDS_SIMD(cells)->flag_within(flags, batch->cells, n, block->first, block->count);
    batch->n = NDS_SIMD(masks)->pack(words, flags, n);
    if (batch->n == 0 || batch->n == n) {
        return;
    }
    NDS_SIMD(select)->compress((char *)buffers->kept_cells, (const char *)batch->cells, words,
                               batch->n, 8);
    batch->cells = buffers->kept_cells;
    for (int k = 0; k < NDS_OPERANDS && combiner->moves_rows; k++) {
        if (combiner->row_bytes[k]) {
            const char *rows = nds_read_rows(block->slab, k, batch->first, n, buffers->staged);
            char *moved = nds_moved_rows(block, k);
            batch->rows[k] = moved;
            NDS_SIMD(select)->compress(moved, rows, words, batch->n, combiner->row_bytes[k]);
        }
    }
    if (combiner->needs_positions) {
        NDS_SIMD(masks)->decode(buffers->positions, words, 0, batch->n, batch->first,
                                batch->n * 1000 / n);
        batch->positions = buffers->positions;
    }
}

/* The commonest copy needs no batches: contiguous values go to contiguous lanes, one lane after
 * another. Returns the first write that is left to do, which is at a negative or bad index. */
static int64_t place_lanes(const nds_cell_block *block, int64_t first, int64_t end) {
    enum { SHORTEST_LANE = 32 };
    const nds_slab *slab = block->slab;
    const nds_job *job = slab->job;
    const nds_view *values = &slab->operands[NDS_VALUES];
    int64_t length = nds_walk_inner(&slab->lanes).extent, width = job->target_width;
    if (block->table || !job->write->copies || block->count < slab->cells ||
        end - first < slab->writes || length < SHORTEST_LANE || slab->lanes.ndim > 2 ||
        slab->key_scale != 1 || nds_walk_inner(&slab->lanes).step[NDS_DST] != 0 ||
        !values->contiguous || !slab->target.contiguous) {
        return first;
    }
    nds_walk lane;
    nds_walk_init(&lane);
    nds_walk_push(&lane, job->bound, width, width);
    nds_picker picker;
    if (!nds_picker_init(&picker, &slab->key_view, &lane, width)) {
        return first;
    }
    picker.prefetch = job->bound * width > NDS_CACHED_BYTES;
    int64_t lane_bytes = nds_walk_line_step(&slab->lanes, NDS_DST) * width;
    for (int64_t at = 0, done = length; done == length && first < end; at += lane_bytes) {
        done =
            nds_place(&picker, slab->target.data + at, values->data + first * width, first, length);
        first += done;
    }
    return first;
}

static bool has_loop_for_raw_keys(const nds_cell_block *block) {
    const nds_slab *slab = block->slab;
    const nds_combiner *combiner = nds_combiner_of(block);
    const nds_term *term = combiner->terms;
    if (combiner->count > 1) { /* that loop does not prefetch */
        return combiner->joined + 1 == 1u << combiner->count && !block->copy_step &&
               slab->cells * combiner->cell_bytes <= NDS_CACHED_BYTES;
    }
    bool packed_slots = block->table || (!nds_is_search(term->kind) && slab->target.contiguous &&
                                         !slab->target.swapped);
    bool packed_values =
        term->takes_items ? slab->operands[NDS_VALUES].contiguous : term->width >= 8;
    return packed_slots && packed_values && term->parts == 1 && term->kind != NDS_TERM_TIMES;
}

/* Whether one loop can check the caller's keys and use them, with no copy between. */
static bool takes_raw_keys(const nds_cell_block *block) {
    enum { SHORTEST_LANE = 256 };
    const nds_slab *slab = block->slab;
    const nds_view *keys = &slab->key_view;
    nds_dim lane = nds_walk_inner(&slab->lanes);
    return lane.extent >= SHORTEST_LANE && lane.step[NDS_DST] == 0 && slab->lanes.ndim <= 2 &&
           slab->key_scale == 1 && slab->job->row.columns == 1 && slab->keys.count == 1 &&
           keys->contiguous && keys->width >= 4 && !keys->swapped &&
           ((uintptr_t)keys->data & (uintptr_t)(keys->width - 1)) == 0 &&
           has_loop_for_raw_keys(block);
}

/* Ends the batch with its lane, and gives it the raw keys unless the loop for runs is quicker.
 * Those need no buffer, so for one term the batch may then grow towards `end`. */
static void offer_raw_keys(const nds_cell_block *block, nds_batch *batch, int64_t end) {
    const nds_slab *slab = block->slab;
    int64_t length = nds_walk_inner(&slab->lanes).extent, lane = batch->first / length;
    const char *keys = slab->key_view.data + batch->first * slab->key_view.width;
    int64_t left = nds_min(end, (lane + 1) * length) - batch->first;
    batch->n = nds_min(batch->n, left);
    batch->spread = NDS_SIMD(cells)->spread_of(keys, batch->n, slab->key_view.width,
                                               nds_combiner_of(block)->cell_bytes);
    if (block->copy_step || batch->spread != NDS_IN_RUNS) {
        batch->keys = keys;
        batch->n = nds_combiner_of(block)->joined ? batch->n : nds_min(4 * NDS_BATCH, left);
        batch->lane = lane * nds_walk_line_step(&slab->lanes, NDS_DST);
    }
}

/* Lists the next `n` rows, to arrive while this batch is combined. A reader of keys fetches its
 * next batch at once, so the keys are listed one batch earlier. */
static void look_ahead(nds_ahead *ahead, const nds_cell_block *block, int64_t first, int64_t n) {
    const nds_slab *slab = block->slab;
    const nds_combiner *combiner = nds_combiner_of(block);
    nds_restart_ahead(ahead, n);
    for (int k = 0; k < NDS_OPERANDS && combiner->moves_rows; k++) {
        if (combiner->row_bytes[k] && slab->operands[k].contiguous) {
            nds_add_stream(ahead, slab->operands[k].data, first, combiner->row_bytes[k]);
        }
    }
    for (int k = 0; k < slab->keys.count; k++) {
        const nds_view *keys = &slab->keys.views[k];
        if (keys->contiguous) {
            nds_add_stream(ahead, keys->data, first + n, keys->width);
        }
    }
}

static void clear_for(const nds_cell_block *block, const nds_batch *batch) {
    int64_t ends[2] = {0, block->count - 1};
    if (block->cleared && block->cleared->end - block->cleared->first < block->count) {
        if (!batch->keys) {
            NDS_SIMD(cells)->find_ends(ends, batch->cells, batch->n);
        }
        nds_clear_up_to(block, ends[0], ends[1]);
    }
}

void nds_scan_writes(const void *context, const nds_cell_block *block, nds_visitor visit) {
    const nds_range *writes = context;
    const nds_slab *slab = block->slab;
    bool drops = block->count < slab->cells || nds_leaves_keys_out(&slab->keys);
    bool raw = !drops && !block->gap_shift && visit == nds_combine_batch && takes_raw_keys(block);
    nds_ahead ahead = {0};
    int64_t first = place_lanes(block, writes->first, writes->end);
    while (first < writes->end && !nds_atomic_load(&slab->job->bad_key)) {
        nds_batch batch = {.n = nds_min(NDS_BATCH, writes->end - first),
                           .cells = block->buffers->cells,
                           .first = first,
                           .ahead = &ahead};
        if (raw) {
            offer_raw_keys(block, &batch, writes->end);
        }
        first += batch.n;
        if (!batch.keys && !nds_read_cells(slab, batch.first, batch.n, batch.cells)) {
            return;
        }
        if ((!batch.keys || nds_combiner_of(block)->joined) && first < slab->writes) {
            look_ahead(&ahead, block, first, batch.n);
        }
        if (drops) {
            keep_own_writes(block, &batch);
        }
        if (batch.n > 0) {
            clear_for(block, &batch);
            visit(block, &batch);
        }
    }
}

void nds_combine_writes(const nds_cell_block *block, nds_batch_source source, const void *context) {
    nds_float_mode mode = nds_default_float_mode();
    source(context, block, nds_combine_batch);
    nds_restore_float_mode(mode);
}

void nds_write_block(const nds_cell_block *block, nds_batch_source source, const void *context) {
    const nds_slab *slab = block->slab;
    nds_float_mode mode = nds_default_float_mode();
    if (block->table && slab->job->write->in_place && slab->writes < slab->cells / 2) {
        /* The time should follow the writes, and not the size of the target. */
        source(context, block, nds_clear_named_cells);
        source(context, block, nds_combine_batch);
        source(context, block, nds_finish_named_cells);
    } else {
        nds_clear_block(block);
        source(context, block, nds_combine_batch);
        if (block->table) {
            nds_finish_table(block);
        }
    }
    nds_restore_float_mode(mode);
}

int64_t nds_block_scratch(const nds_job *job, const nds_combiner *combiner, int64_t cells) {
    return (int64_t)sizeof(nds_buffers) + NDS_CACHE_LINE +
           (combiner == &job->in_table ? cells * combiner->cell_bytes : 0);
}

nds_cell_block nds_block_in(char *scratch, const nds_slab *slab, const nds_combiner *combiner,
                            int64_t first, int64_t count) {
    char *table =
        combiner == &slab->job->in_table ? nds_next_line(scratch + sizeof(nds_buffers)) : NULL;
    return (nds_cell_block){slab, (nds_buffers *)(void *)scratch, first, count, table, 0, NULL, 0};
}
