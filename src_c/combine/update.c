/* From a batch to the slots. A step takes the values where they lie if it can. Otherwise they are
 * read once, a piece at a time, and turned into words for each term. */
#include "combine/update.h"

#include "array/items.h"
#include "simd/copy.h"
#include "simd/integers.h"
#include "simd/masks.h"
#include "simd/raw_keys.h"
#include "simd/sums.h"

enum { ROWS_AHEAD = 8 };

/* A piece of a batch, and what has been read of it. */
typedef struct {
    const nds_cell_block *block;
    const nds_batch *batch;
    nds_piece at;
    int64_t n;
    const char *items;   /* in this machine's byte order */
    const uint8_t *kept; /* NULL if no value is passed over */
    const char *weights; /* NULL, or a double for each value */
} piece;

/* ---- Reading a piece ---- */

static int64_t position_of(const nds_batch *batch, int64_t row) {
    return batch->positions ? batch->positions[row] : batch->first + row;
}

/* Copies the piece's items of a view by their positions. */
static void pick_rows(const piece *self, const nds_view *rows, char *out) {
    int64_t offsets[NDS_PIECE + ROWS_AHEAD];
    int64_t known = nds_min(self->at.rows + ROWS_AHEAD, self->batch->n - self->at.row);
    memcpy(offsets, self->batch->positions + self->at.row, (size_t)known * sizeof *offsets);
    int64_t scale = nds_walk_locate(&rows->walk, offsets, known);
    for (int64_t i = 0; i < self->at.rows; i++, out += rows->width) {
        nds_prefetch_item(rows->data + offsets[nds_min(i + ROWS_AHEAD, known - 1)] * scale,
                          rows->width);
        nds_copy_item(out, rows->data + offsets[i] * scale, rows->width);
    }
}

static const char *read_as_stored(const piece *self, int operand, char *buffer) {
    const nds_batch *batch = self->batch;
    const nds_view *view = &self->block->slab->operands[operand];
    int64_t columns = nds_columns_of(self->block->slab->job, operand);
    int64_t column = columns > 1 ? self->at.column : 0, wanted = nds_min(self->at.columns, columns);
    int64_t row = self->at.row, bytes = wanted * view->width;
    if (batch->rows[operand]) {
        return batch->rows[operand] + row * bytes;
    }
    if (wanted < columns) {
        return nds_view_read(view, position_of(batch, row) * columns + column, wanted, buffer);
    }
    if (!batch->positions) {
        return nds_read_rows(self->block->slab, operand, batch->first + row, self->at.rows, buffer);
    }
    if (columns == 1 || (operand == NDS_VALUES && self->block->slab->job->packed_rows)) {
        pick_rows(self, columns == 1 ? view : &self->block->slab->value_rows, buffer);
        return buffer;
    }
    for (int64_t i = 0; i < self->at.rows; i++) {
        char *out = buffer + i * bytes;
        memmove(out, nds_view_read(view, batch->positions[row + i] * columns, columns, out),
                (size_t)bytes);
    }
    return buffer;
}

static const char *read_operand(const piece *self, int operand, void *buffer) {
    const nds_view *view = &self->block->slab->operands[operand];
    const char *items = read_as_stored(self, operand, buffer);
    if (!view->swapped) {
        return items;
    }
    int64_t parts = nds_parts_of(view->kind), n = operand == NDS_WEIGHTS ? self->at.rows : self->n;
    NDS_SIMD(copy)->swap_bytes(buffer, items, n * parts, view->width / parts);
    return buffer;
}

static const uint8_t *flag_kept(const piece *self) {
    const nds_job *job = self->block->slab->job;
    uint8_t *flags = self->block->buffers->flags;
    if (job->write->operands[NDS_VALID]) {
        const char *valid = read_operand(self, NDS_VALID, self->block->buffers->spare);
        NDS_SIMD(masks)->truth(flags, valid, self->n, UINT8_MAX, 1);
    } else {
        memset(flags, 1, (size_t)self->n);
    }
    if (job->write->skip_nan) {
        NDS_SIMD(terms)->unflag_nans(flags, self->items, self->n, job->row.kind, job->row.width);
    }
    return memchr(flags, 0, (size_t)self->n) ? flags : NULL;
}

/* Returns `n` items as doubles or as int64s, which are in `out` unless they were that already. */
static const char *widened(int64_t *out, const char *items, int64_t n, nds_kind kind, int64_t width,
                           bool as_reals) {
    if (kind == NDS_COMPLEX) {
        kind = NDS_FLOAT, n *= 2, width /= 2;
    }
    if (width == 8 && (kind == NDS_FLOAT || !as_reals)) {
        return items;
    }
    uint8_t truths[NDS_PIECE];
    if (kind == NDS_BOOL) {
        NDS_SIMD(masks)->truth(truths, items, n, UINT8_MAX, 1);
        items = (const char *)truths;
        kind = NDS_UINT;
    }
    if (as_reals) {
        NDS_SIMD(sums)->to_doubles((nds_total *)out, items, n, kind, width);
    } else {
        NDS_SIMD(integers)->widen(out, items, n, kind == NDS_INT, width);
    }
    return (const char *)out;
}

/* Returns a weight for each value. */
static const char *read_weights(piece *self, bool as_reals) {
    if (as_reals && self->weights) {
        return self->weights;
    }
    nds_buffers *buffers = self->block->buffers;
    const nds_view *view = &self->block->slab->operands[NDS_WEIGHTS];
    const char *weights = read_operand(self, NDS_WEIGHTS, buffers->spare);
    weights = widened(buffers->spare + NDS_PIECE, weights, self->at.rows, view->kind, view->width,
                      as_reals);
    /* The doubles must outlast a second reading, as integers. */
    if (self->at.columns > 1 ||
        (as_reals && nds_find_term(nds_combiner_of(self->block), NDS_TERM_INTEGERS))) {
        NDS_SIMD(terms)->repeat(buffers->weights, weights, self->at.rows, self->at.columns);
        weights = (const char *)buffers->weights;
    }
    self->weights = as_reals ? weights : NULL;
    return weights;
}

/* Returns the position of each value's write, or NULL if those count up. */
static const int64_t *read_positions(const piece *self) {
    const nds_batch *batch = self->batch;
    const int64_t *positions = batch->positions ? batch->positions + self->at.row : NULL;
    int64_t *spare = self->block->buffers->spare;
    if (self->at.columns == 1) {
        return positions;
    }
    if (!positions) {
        NDS_SIMD(cells)->count_from(spare + NDS_PIECE, self->at.rows, batch->first + self->at.row,
                                    1);
        positions = spare + NDS_PIECE;
    }
    NDS_SIMD(terms)->repeat(spare, (const char *)positions, self->at.rows, self->at.columns);
    return spare;
}

/* ---- From a piece to words ---- */

static const char *addends_of(piece *self, const nds_term *term, int64_t *out) {
    const nds_job *job = self->block->slab->job;
    bool as_reals = term->kind == NDS_TERM_REALS;
    const char *words = widened(out, self->items, self->n, job->row.kind, job->row.width, as_reals);
    if (!job->write->operands[NDS_WEIGHTS]) {
        return words;
    }
    NDS_SIMD(terms)->multiply(out, words, read_weights(self, as_reals), self->n, term->parts,
                              as_reals);
    return (const char *)out;
}

/* The last position is the lowest once they are negated. */
static void number_values(const piece *self, int64_t *out, bool negated) {
    const int64_t *positions = read_positions(self), step = negated ? -1 : 1;
    if (positions) {
        NDS_SIMD(terms)->copy_positions(out, positions, self->n, negated);
    } else {
        NDS_SIMD(cells)->count_from(out, self->n, step * (self->batch->first + self->at.row), step);
    }
}

/* Returns what a term's `merge` step takes for each value, in `out` or elsewhere. */
static const char *words_of(piece *self, const nds_term *term, int64_t *out) {
    const nds_row_type *row = &self->block->slab->job->row;
    int64_t n = self->n, first = self->batch->first + self->at.row;
    const char *words = (const char *)out;
    switch (term->kind) {
    case NDS_TERM_REALS:
    case NDS_TERM_INTEGERS: words = addends_of(self, term, out); break;
    case NDS_TERM_WEIGHTS: words = read_weights(self, true); break;
    case NDS_TERM_COUNT: NDS_SIMD(cells)->count_from(out, n, 1, 0); break;
    case NDS_TERM_TIMES: NDS_SIMD(terms)->widen_times(out, self->items, n); break;
    case NDS_TERM_MIN:
    case NDS_TERM_MAX:
        if (NDS_SIMD(terms)->rank(out, self->items, n, &row->by[term->kind == NDS_TERM_MAX],
                                  row->layout == NDS_RANK_KEY ? NULL : read_positions(self), first,
                                  row->layout)) {
            nds_atomic_store(&self->block->slab->job->looks_unset, 1);
        }
        break;
    default: number_values(self, out, term->kind == NDS_TERM_LAST);
    }
    if (!self->kept) {
        return words;
    }
    NDS_SIMD(terms)->replace_skipped(out, words, self->kept, n, term->width / 8, term->start);
    return (const char *)out;
}

/* ---- From words to slots ---- */

static nds_updates updates_for(nds_updates updates, const nds_job *job, const nds_term *term) {
    updates.step = term->step;
    updates.width = term->width / term->parts;
    updates.columns = term->columns * term->parts;
    updates.slots += term->offset;
    updates.by = &job->row.by[term->kind == NDS_TERM_MAX];
    return updates;
}

static nds_raw_keys raw_keys_from(const nds_cell_block *block, const nds_batch *batch,
                                  int64_t row) {
    const nds_slab *slab = block->slab;
    const nds_view *values = &slab->operands[NDS_VALUES];
    int64_t first = batch->first + row;
    nds_raw_keys keys = {.data = batch->keys + row * slab->key_view.width,
                         .width = slab->key_view.width,
                         .from_end =
                             slab->keys.mode == NDS_FROM_END && slab->key_view.kind == NDS_INT,
                         .bound = slab->job->bound,
                         .readable = slab->writes - first};
    if (nds_combiner_of(block)->row_bytes[NDS_VALUES] && values->contiguous) {
        keys.values = values->data + first * values->width;
        keys.value_width = values->width;
    }
    return keys;
}

/* The updates are for the batch's writes from `row` on. `joined` may be NULL. */
static void apply(const nds_cell_block *block, const nds_batch *batch, int64_t row,
                  nds_updates *updates, const nds_joined *joined) {
    updates->cells += batch->keys ? 0 : row;
    updates->later_cells = batch->n - row - updates->n;
    if (batch->keys) {
        nds_raw_keys keys = raw_keys_from(block, batch, row);
        updates->slots += batch->lane * updates->cell_step;
        if (joined ? !NDS_SIMD(joined)->update(updates, joined, &keys)
                   : !NDS_SIMD(raw_keys)->update(updates, &keys)) {
            nds_atomic_store(&block->slab->job->bad_key, 1);
        }
    } else if (joined) {
        NDS_SIMD(joined)->update(updates, joined, NULL);
    } else {
        NDS_SIMD(combine)->update(updates);
    }
}

static void update_term(piece *self, const nds_term *term, const nds_updates *whole) {
    const nds_job *job = self->block->slab->job;
    nds_updates updates = updates_for(*whole, job, term);
    int64_t width = term->takes_items ? job->row.width : nds_max(term->width, 8);
    updates.values =
        term->takes_items ? self->items : words_of(self, term, self->block->buffers->words);
    updates.n = self->at.rows;
    updates.columns = self->at.columns * term->parts;
    updates.value_step = self->at.columns * width;
    updates.slots += self->at.column * term->width;
    apply(self->block, self->batch, self->at.row, &updates, NULL);
}

static void update_joined(piece *self, nds_updates updates) {
    const nds_combiner *combiner = nds_combiner_of(self->block);
    nds_joined joined = {.count = combiner->joined_slots};
    int k = 0;
    for (unsigned left = combiner->joined; left; left &= left - 1, k++) {
        const nds_term *term = &combiner->terms[nds_lowest_bit(left)];
        joined.words[k] = words_of(self, term, self->block->buffers->words + k * NDS_PIECE);
        joined.reals |= (unsigned)(term->merge == NDS_STEP_ADD_REAL) << k;
        joined.integers |= (unsigned)(term->merge == NDS_STEP_ADD_INTEGER) << k;
    }
    for (; k < joined.count; k++) { /* nothing reads the padding */
        joined.words[k] = joined.words[0];
    }
    updates.n = self->n;
    apply(self->block, self->batch, self->at.row, &updates, &joined);
}

/* Bit t of `alone` stands for term t. Each of those has so many `columns`. */
static void update_in_pieces(const nds_cell_block *block, const nds_batch *batch,
                             const nds_updates *whole, unsigned alone, bool joins,
                             int64_t columns) {
    const nds_job *job = block->slab->job;
    const nds_combiner *combiner = nds_combiner_of(block);
    for (nds_piece at = {0}; (alone || joins) && nds_next_piece(&at, batch->n, columns);) {
        piece self = {block, batch, at, at.rows * at.columns, NULL, NULL, NULL};
        if (combiner->row_bytes[NDS_VALUES] && columns == job->row.columns) {
            self.items = read_operand(&self, NDS_VALUES, block->buffers->staged);
        }
        self.kept = job->row.skips ? flag_kept(&self) : NULL;
        if (joins) {
            update_joined(&self, *whole);
        }
        for (unsigned left = alone; left; left &= left - 1) {
            update_term(&self, &combiner->terms[nds_lowest_bit(left)], whole);
        }
    }
}

/* Points the updates at the values where they lie, if their step can take them from there. */
static bool find_values(const nds_cell_block *block, const nds_batch *batch, nds_updates *updates) {
    const nds_slab *slab = block->slab;
    const nds_view *values = &slab->operands[NDS_VALUES];
    if (values->swapped || (!batch->rows[NDS_VALUES] && !slab->job->packed_rows)) {
        return false;
    }
    if (batch->rows[NDS_VALUES]) {
        updates->values = batch->rows[NDS_VALUES];
        updates->value_step = nds_combiner_of(block)->row_bytes[NDS_VALUES];
        return true;
    }
    int64_t step = nds_walk_inner(&slab->value_rows.walk).step[NDS_SRC];
    if (!batch->positions && slab->value_rows.walk.ndim == 1) {
        updates->value_step = step;
        updates->values = values->data + batch->first * step;
        return true;
    }
    if (nds_combiner_of(block)->moves_rows) { /* they are quicker to copy than to pick */
        updates->values =
            nds_read_rows(slab, NDS_VALUES, batch->first, batch->n, block->buffers->staged);
        updates->value_step = nds_combiner_of(block)->row_bytes[NDS_VALUES];
        return true;
    }
    int64_t *picks = block->buffers->spare;
    if (batch->positions) {
        memcpy(picks, batch->positions, (size_t)batch->n * sizeof *picks);
    } else {
        NDS_SIMD(cells)->count_from(picks, batch->n, batch->first, 1);
    }
    updates->values = values->data;
    updates->value_step = nds_walk_locate(&slab->value_rows.walk, picks, batch->n);
    updates->picks = picks;
    return true;
}

/* What the updates of all the terms have in common. */
static nds_updates locate_cells(const nds_cell_block *block, const nds_batch *batch) {
    const nds_slab *slab = block->slab;
    const nds_job *job = slab->job;
    nds_updates updates = {.n = batch->n,
                           .slots = block->table,
                           .cells = batch->cells,
                           .cell_step = nds_combiner_of(block)->cell_bytes,
                           .values = (const char *)block->buffers->spare, /* for a count */
                           .copy_step = block->copy_step,
                           .ahead = batch->ahead};
    /* Scratch and a new result have just been cleared, so a small block of them is in the cache. */
    int64_t reached = job->write->in_place && !block->table ? slab->cells : block->count;
    int64_t span = (slab->has_lanes ? nds_min(reached, job->bound * slab->key_scale) : reached);
    updates.spread = batch->keys ? batch->spread
                                 : NDS_SIMD(cells)->spread_of((const char *)batch->cells, batch->n,
                                                              8, updates.cell_step);
    updates.prefetch = updates.spread != NDS_NEAR && span * updates.cell_step > NDS_CACHED_BYTES;
    if (block->gap_shift) {
        NDS_SIMD(cells)->space_out(batch->cells, batch->n, block->gap_shift);
    } else if (!block->table && slab->cell_rows.ndim == 1) {
        updates.cell_step = slab->cell_rows.dims[0].step[NDS_SRC];
        updates.slots = slab->target.data + block->first * updates.cell_step;
    } else if (!block->table) {
        for (int64_t i = 0; block->first > 0 && i < batch->n; i++) {
            batch->cells[i] += block->first;
        }
        updates.cell_step = nds_walk_locate(&slab->cell_rows, batch->cells, batch->n);
        updates.slots = slab->target.data;
    }
    bool primes = updates.prefetch && !batch->keys && updates.spread != NDS_IN_RUNS &&
                  job->row.columns <= NDS_LONGEST_SHORT_ROW;
    for (int64_t i = 0; primes && i < nds_min(batch->n, NDS_CELLS_AHEAD); i++) {
        NDS_PREFETCH(updates.slots + batch->cells[i] * updates.cell_step);
    }
    return updates;
}

void nds_combine_batch(const nds_cell_block *block, const nds_batch *batch) {
    const nds_job *job = block->slab->job;
    const nds_combiner *combiner = nds_combiner_of(block);
    nds_updates whole = locate_cells(block, batch);
    unsigned by_value = 0, by_row = 0;
    /* Where a cell comes again soon, each term has a loop that need not wait for its last store. */
    unsigned joined = whole.spread == NDS_IN_RUNS || whole.copy_step ? 0 : combiner->joined;
    for (int t = 0; t < combiner->count; t++) {
        if (joined >> t & 1) {
            continue;
        }
        const nds_term *term = &combiner->terms[t];
        nds_updates updates = updates_for(whole, job, term);
        if (term->step == NDS_STEP_COUNT ||
            (term->takes_items && find_values(block, batch, &updates))) {
            apply(block, batch, 0, &updates, NULL);
            whole.prefetch = false; /* the other slots of these cells came along */
        } else if (term->columns == job->row.columns) {
            by_value |= 1u << t;
        } else {
            by_row |= 1u << t;
        }
    }
    update_in_pieces(block, batch, &whole, by_value, joined, job->row.columns);
    update_in_pieces(block, batch, &whole, by_row, false, 1);
}
