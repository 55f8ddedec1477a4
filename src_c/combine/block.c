#include "combine/block.h"

#include "array/items.h"
#include "combine/table.h"
#include "runtime/float_mode.h"
#include "runtime/parallel.h"
#include "select/pick.h"
#include "simd/copy.h"
#include "simd/integers.h"
#include "simd/masks.h"
#include "simd/select.h"
#include "simd/sums.h"

/* With so many values for a cell, few enough set a new record that a branch beats a store. */
enum { RARE_WINS = 256 };

/* ---- From a batch to the slots ---- */

/* Some columns of some rows of a batch: NDS_BATCH values at most. */
typedef struct {
    int64_t row;
    int64_t rows;
    int64_t column;
    int64_t columns;
} piece;

static int64_t position_of(const nds_batch *batch, int64_t row) {
    return batch->positions ? batch->positions[row] : batch->first + row;
}

static const char *read_piece(const nds_cell_block *block, const nds_batch *batch, piece part) {
    const nds_view *values = &block->slab->values;
    int64_t columns = block->slab->job->columns, bytes = part.columns * values->width;
    char *staged = block->buffers->staged;
    if (batch->values) {
        return batch->values + part.row * bytes;
    }
    if (!batch->positions || part.rows == 1) {
        return nds_view_read(values, position_of(batch, part.row) * columns + part.column,
                             part.rows * part.columns, staged);
    }
    for (int64_t row = 0; row < part.rows; row++) {
        int64_t first = batch->positions[part.row + row] * columns;
        if (values->contiguous) {
            nds_copy_item(staged + row * bytes, values->data + first * values->width, bytes);
        } else {
            nds_view_copy(values, first, columns, staged + row * bytes);
        }
    }
    return staged;
}

static void rank_piece(const nds_cell_block *block, const nds_batch *batch, piece part,
                       const char *items) {
    const nds_job *job = block->slab->job;
    const int64_t *positions = batch->positions ? batch->positions + part.row : NULL;
    if (part.columns > 1) {
        int64_t *repeated = block->buffers->spare;
        positions = repeated;
        for (int64_t row = 0; row < part.rows; row++) {
            for (int64_t k = 0, at = position_of(batch, part.row + row); k < part.columns; k++) {
                *repeated++ = at;
            }
        }
    }
    NDS_SIMD(combine)->rank(block->buffers->converted, items, part.rows * part.columns, &job->by,
                            positions, batch->first + part.row, job->in_table.width);
}

/* Points the updates at a piece's values, in the form that their step takes. */
static void convert_piece(const nds_cell_block *block, const nds_batch *batch, piece part,
                          nds_updates *updates) {
    const nds_job *job = block->slab->job;
    nds_buffers *buffers = block->buffers;
    nds_value_form form = nds_combiner_of(block)->form;
    int64_t n = part.rows * part.columns, width = job->value_width;
    nds_kind kind = job->value_kind;
    const char *items = read_piece(block, batch, part);
    if (form != NDS_FORM_AS_GIVEN && block->slab->values.swapped) {
        NDS_SIMD(copy)->swap_bytes(buffers->staged, items, n, width);
        items = buffers->staged;
    }
    if (form == NDS_FORM_AS_GIVEN || form == NDS_FORM_NATIVE) {
        updates->values = items;
        updates->value_step = part.columns * width;
        return;
    }
    if (kind == NDS_BOOL && form != NDS_FORM_RANK) {
        NDS_SIMD(masks)->truth((uint8_t *)buffers->spare, items, n, UINT8_MAX, 1);
        items = (const char *)buffers->spare;
        kind = NDS_UINT;
    }
    if (form == NDS_FORM_RANK) {
        rank_piece(block, batch, part, items);
    } else if (form == NDS_FORM_INT64) {
        NDS_SIMD(integers)->widen(buffers->converted, items, n, kind == NDS_INT, width);
    } else {
        NDS_SIMD(sums)->to_doubles((nds_total *)buffers->converted, items, n, kind, width);
    }
    updates->values = (const char *)buffers->converted;
    updates->value_step = part.columns * updates->width;
}

static void apply(const nds_cell_block *block, const nds_batch *batch, nds_updates updates) {
    const nds_slab *slab = block->slab;
    if (!batch->keys) {
        NDS_SIMD(combine)->update(&updates);
        return;
    }
    int64_t ahead = nds_min(batch->first + NDS_BATCH, slab->writes - batch->n);
    nds_raw_keys keys = {batch->keys,
                         slab->key_view.width,
                         slab->keys.mode == NDS_FROM_END && slab->key_view.kind == NDS_INT,
                         slab->job->bound,
                         slab->values.data,
                         0};
    if (slab->values.contiguous) {
        keys.next_values += ahead * slab->values.width;
        keys.value_width = slab->values.width;
    }
    updates.slots += batch->lane * updates.cell_step;
    if (!NDS_SIMD(combine)->update_by_keys(&updates, &keys)) {
        nds_atomic_store(&slab->job->bad_key, 1);
    }
}

static void update_in_pieces(const nds_cell_block *block, const nds_batch *batch,
                             const nds_updates *whole) {
    int64_t most = nds_max(NDS_BATCH / whole->columns, 1);
    for (int64_t row = 0; row < batch->n; row += most) {
        for (int64_t column = 0; column < whole->columns; column += NDS_BATCH) {
            piece part = {row, nds_min(most, batch->n - row), column,
                          nds_min(NDS_BATCH, whole->columns - column)};
            nds_updates updates = *whole;
            updates.n = part.rows;
            updates.columns = part.columns;
            updates.cells += row;
            updates.slots += column * whole->width;
            convert_piece(block, batch, part, &updates);
            apply(block, batch, updates);
        }
    }
}

/* Points the updates at the values where they lie, if their step can take them from there. */
static bool find_values(const nds_cell_block *block, const nds_batch *batch, nds_updates *updates) {
    const nds_slab *slab = block->slab;
    const nds_job *job = slab->job;
    nds_value_form form = nds_combiner_of(block)->form;
    int64_t *spare = block->buffers->spare;
    updates->values = (const char *)spare;
    updates->value_step = 8;
    if (form == NDS_FORM_POSITION) {
        NDS_SIMD(combine)->count_from(spare, batch->n, -batch->first, -1);
    }
    if (form != NDS_FORM_AS_GIVEN) {
        return form == NDS_FORM_NONE || form == NDS_FORM_POSITION;
    }
    if (batch->values) {
        updates->values = batch->values;
        updates->value_step = nds_row_bytes(job);
        return true;
    }
    if (job->packed_rows && !batch->positions && slab->value_rows.ndim == 1) {
        updates->value_step = slab->value_rows.dims[0].step[NDS_SRC];
        updates->values = slab->values.data + batch->first * updates->value_step;
        return true;
    }
    if (!job->packed_rows || nds_row_bytes(job) <= NDS_WIDEST_MOVED) {
        return false;
    }
    int64_t *picks = batch->positions ? batch->positions : spare;
    if (!batch->positions) {
        NDS_SIMD(combine)->count_from(picks, batch->n, batch->first, 1);
    }
    updates->values = slab->values.data;
    updates->value_step = nds_walk_locate(&slab->value_rows, picks, batch->n);
    updates->picks = picks;
    return true;
}

void nds_combine_batch(const nds_cell_block *block, const nds_batch *batch) {
    const nds_slab *slab = block->slab;
    const nds_job *job = slab->job;
    const nds_combiner *combiner = nds_combiner_of(block);
    nds_updates updates = {.step = combiner->step,
                           .width = combiner->width,
                           .n = batch->n,
                           .columns = job->columns,
                           .slots = block->table,
                           .cells = batch->cells,
                           .cell_step = job->columns * combiner->width,
                           .by = &job->by,
                           .rarely_wins = slab->writes / RARE_WINS >= slab->cells,
                           .copy_step = block->copy_step};
    /* Scratch and a new result have just been cleared, so a small block of them is in the cache. */
    int64_t reached = job->write->in_place && !block->table ? slab->cells : block->count;
    int64_t span = (slab->has_lanes ? nds_min(reached, job->bound * slab->key_scale) : reached);
    updates.prefetch = span * updates.cell_step > NDS_CACHED_BYTES;
    if (!block->table && slab->cell_rows.ndim == 1) {
        updates.cell_step = slab->cell_rows.dims[0].step[NDS_SRC];
        updates.slots = slab->target.data + block->first * updates.cell_step;
    } else if (!block->table) {
        for (int64_t i = 0; block->first > 0 && i < batch->n; i++) {
            batch->cells[i] += block->first;
        }
        updates.cell_step = nds_walk_locate(&slab->cell_rows, batch->cells, batch->n);
        updates.slots = slab->target.data;
    } else if (job->counted) {
        nds_updates counting = updates;
        counting.step = NDS_STEP_COUNT;
        counting.columns = 1;
        counting.slots = (char *)block->counts;
        counting.values = (const char *)block->buffers->spare; /* never read */
        counting.cell_step = counting.value_step = 8;
        apply(block, batch, counting);
    }
    if (find_values(block, batch, &updates)) {
        apply(block, batch, updates);
    } else {
        update_in_pieces(block, batch, &updates);
    }
}

/* ---- From the caller's keys to batches ---- */

/* Drops the writes that are left out, or that belong to another block. */
static void keep_own_writes(const nds_cell_block *block, nds_batch *batch) {
    const nds_job *job = block->slab->job;
    const nds_combiner *combiner = nds_combiner_of(block);
    nds_buffers *buffers = block->buffers;
    uint8_t flags[NDS_BATCH];
    uint64_t words[NDS_BATCH / 64];
    int64_t n = batch->n;
    NDS_SIMD(combine)->flag_within(flags, batch->cells, n, block->first, block->count);
    batch->n = NDS_SIMD(masks)->pack(words, flags, n);
    if (batch->n == 0 || batch->n == n) {
        return;
    }
    NDS_SIMD(select)->compress((char *)buffers->kept_cells, (const char *)batch->cells, words,
                               batch->n, 8);
    batch->cells = buffers->kept_cells;
    if (nds_moves_values(job, combiner)) {
        const char *values = nds_view_read(&block->slab->values, batch->first * job->columns,
                                           n * job->columns, buffers->staged);
        NDS_SIMD(select)->compress(buffers->moved, values, words, batch->n, nds_row_bytes(job));
        batch->values = buffers->moved;
    }
    if (nds_needs_positions(job, combiner)) {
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
    int64_t length = nds_walk_inner(&slab->lanes).extent, width = job->target_width;
    if (block->table || job->in_target.step != NDS_STEP_COPY || block->count < slab->cells ||
        length < SHORTEST_LANE || slab->lanes.ndim > 2 || slab->key_scale != 1 ||
        nds_walk_inner(&slab->lanes).step[NDS_DST] != 0 || !slab->values.contiguous ||
        !slab->target.contiguous) {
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
        done = nds_place(&picker, slab->target.data + at, slab->values.data + first * width, first,
                         length);
        first += done;
    }
    return first;
}

/* Whether one loop can check the caller's keys and use them, with no copy between. */
static bool takes_raw_keys(const nds_cell_block *block) {
    enum { SHORTEST_LANE = 256 };
    const nds_slab *slab = block->slab;
    const nds_view *keys = &slab->key_view;
    const nds_combiner *combiner = nds_combiner_of(block);
    nds_dim lane = nds_walk_inner(&slab->lanes);
    bool has_loop =
        block->table || (combiner->step != NDS_STEP_COPY && combiner->step != NDS_STEP_KEEP_BEST &&
                         slab->target.contiguous);
    return has_loop && slab->keys.count == 1 && keys->contiguous && keys->width >= 4 &&
           !keys->swapped && ((uintptr_t)keys->data & (uintptr_t)(keys->width - 1)) == 0 &&
           slab->job->columns == 1 && slab->key_scale == 1 && slab->lanes.ndim <= 2 &&
           lane.step[NDS_DST] == 0 && lane.extent >= SHORTEST_LANE &&
           (combiner->form != NDS_FORM_AS_GIVEN || slab->values.contiguous) &&
           !nds_needs_prefetch(slab->job->bound * combiner->width, combiner->width);
}

/* Ends the batch with its lane, and gives it the raw keys unless the loop for runs is quicker. */
static void offer_raw_keys(const nds_cell_block *block, nds_batch *batch) {
    const nds_slab *slab = block->slab;
    int64_t length = nds_walk_inner(&slab->lanes).extent, lane = batch->first / length;
    const char *keys = slab->key_view.data + batch->first * slab->key_view.width;
    batch->n = nds_min(batch->n, (lane + 1) * length - batch->first);
    if (block->copy_step || !NDS_SIMD(combine)->has_runs(keys, batch->n, slab->key_view.width)) {
        batch->keys = keys;
        batch->lane = lane * nds_walk_line_step(&slab->lanes, NDS_DST);
    }
}

void nds_scan_writes(const void *context, const nds_cell_block *block, nds_visitor visit) {
    const nds_range *writes = context;
    const nds_slab *slab = block->slab;
    bool drops = block->count < slab->cells || nds_leaves_keys_out(&slab->keys);
    bool raw = !drops && visit == nds_combine_batch && takes_raw_keys(block);
    int64_t first = place_lanes(block, writes->first, writes->end);
    while (first < writes->end && !nds_atomic_load(&slab->job->bad_key)) {
        nds_batch batch = {.n = nds_min(NDS_BATCH, writes->end - first),
                           .cells = block->buffers->cells,
                           .first = first};
        if (raw) {
            offer_raw_keys(block, &batch);
        }
        first += batch.n;
        if (!batch.keys && !nds_read_cells(slab, batch.first, batch.n, batch.cells)) {
            return;
        }
        if (drops) {
            keep_own_writes(block, &batch);
        }
        if (batch.n > 0) {
            visit(block, &batch);
        }
    }
}

void nds_write_block(const nds_cell_block *block, nds_batch_source source, const void *context) {
    const nds_slab *slab = block->slab;
    bool in_place = slab->job->write->in_place;
    nds_float_mode mode = nds_default_float_mode();
    if (!block->table) {
        if (!in_place) {
            nds_fill_target(slab, block->first * slab->job->columns,
                            block->count * slab->job->columns);
        }
        source(context, block, nds_combine_batch);
    } else if (in_place && slab->writes < slab->cells / 2) {
        /* The time should follow the writes, and not the size of the target. */
        source(context, block, nds_clear_named_cells);
        source(context, block, nds_combine_batch);
        source(context, block, nds_finish_named_cells);
    } else {
        nds_clear_table(block);
        source(context, block, nds_combine_batch);
        nds_finish_table(block);
    }
    nds_restore_float_mode(mode);
}
