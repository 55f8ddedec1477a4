#include "combine/finish.h"

#include "array/copy.h"
#include "array/items.h"
#include "combine/table.h"
#include "simd/copy.h"
#include "simd/sums.h"

/* How the buffer of words is shared, after the slots that were read. */
enum { OFFSETS = 2 * NDS_PIECE, PLACES = 3 * NDS_PIECE, WORKING = 4 * NDS_PIECE };

/* Up to NDS_PIECE slots of one term. */
typedef struct {
    const nds_cell_block *block;
    const nds_term *term;
    const int64_t *words;
    int64_t n;
    /* Their columns of the target: those from `first` on, unless they are listed. */
    int64_t first;
    const int64_t *places;
} slots;

static int64_t place_of(const slots *self, int64_t i) {
    return self->places ? self->places[i] : self->first + i;
}

static void swap_items(char *items, int64_t n, nds_kind kind, int64_t width) {
    int64_t parts = nds_parts_of(kind);
    NDS_SIMD(copy)->swap_bytes(items, items, n * parts, width / parts);
}

/* Updates for `n` single items, which go to the places at `cells`. */
static nds_updates copies_to(char *items, const int64_t *cells, int64_t n, int64_t width) {
    return (nds_updates){.step = NDS_STEP_COPY,
                         .width = width,
                         .n = n,
                         .columns = 1,
                         .slots = items,
                         .cells = cells,
                         .cell_step = width,
                         .value_step = width};
}

/* ---- Searches. These leave each winner's position in the buffers, or NDS_UNSET. ---- */

static void find_winners(const slots *self) {
    nds_buffers *buffers = self->block->buffers;
    if (nds_is_ranked(self->term->kind)) {
        NDS_SIMD(terms)->split_ranks(buffers->weights, buffers->positions, self->words, self->n,
                                     self->block->slab->job->row.layout);
    } else {
        NDS_SIMD(terms)->copy_positions(buffers->positions, self->words, self->n,
                                        self->term->kind == NDS_TERM_LAST);
    }
}

/* Copies the winners from the values: into the target, or else into item i of `out` for slot i.
 * With a `ranking`, it copies only those that do not follow from their keys. */
static void fetch_winners(const slots *self, char *out, const nds_ranking *ranking) {
    const nds_slab *slab = self->block->slab;
    nds_buffers *buffers = self->block->buffers;
    int64_t *cells = buffers->spare, *picks = buffers->spare + NDS_PIECE;
    int64_t found = 0, columns = slab->job->row.columns;
    for (int64_t i = 0; i < self->n; i++) {
        int64_t key = ranking ? buffers->weights[i] : 0;
        cells[found] = i;
        picks[found] = buffers->positions[i];
        found += (picks[found] != NDS_UNSET) & (!ranking || key == 0 || key == ranking->nan_key);
    }
    for (int64_t i = 0; columns > 1 && i < found; i++) {
        picks[i] = picks[i] * columns + place_of(self, cells[i]) % columns;
    }
    nds_updates updates = copies_to(out, cells, found, slab->job->row.width);
    if (!out) {
        for (int64_t i = 0; i < found; i++) {
            cells[i] = place_of(self, cells[i]);
        }
        updates.slots = slab->target.data;
        updates.cell_step = nds_walk_locate(&slab->target.walk, cells, found);
    }
    updates.values = slab->operands[NDS_VALUES].data;
    updates.value_step = nds_walk_locate(&slab->operands[NDS_VALUES].walk, picks, found);
    updates.picks = picks;
    NDS_SIMD(combine)->update(&updates);
}

/* Most extremes follow from their keys, which saves reading the values again. */
static void write_extremes(const slots *self, char *out) {
    const nds_slab *slab = self->block->slab;
    const nds_row_type *row = &slab->job->row;
    const nds_ranking *by = &row->by[self->term->kind == NDS_TERM_MAX];
    if (NDS_SIMD(terms)->unrank(out, self->block->buffers->weights, self->n, by)) {
        /* Swapping twice leaves the others as they were. */
        int64_t swapped = slab->operands[NDS_VALUES].swapped ? self->n : 0;
        swap_items(out, swapped, row->kind, row->width);
        fetch_winners(self, out, by);
        swap_items(out, swapped, row->kind, row->width);
    }
}

/* ---- Sums ---- */

static nds_time_sum time_sum_at(const slots *self, int64_t i) {
    return (nds_time_sum){(uint64_t)self->words[2 * i], self->words[2 * i + 1]};
}

static void write_time(const slots *self, char *out, int64_t i, nds_time_sum sum) {
    int64_t time;
    if (!nds_sum_of_times(sum, &time)) {
        /* A slab numbers its own cells, and those of lanes by their order in memory. */
        nds_job *job = self->block->slab->job;
        nds_atomic_lower(&job->first_overflow, job->write->lane_axes ? 0 : place_of(self, i));
    }
    nds_store64(out + 8 * i, (uint64_t)time);
}

static void write_reals(char *out, const int64_t *totals, int64_t n, const nds_array *type) {
    int64_t parts = nds_parts_of(type->kind);
    NDS_SIMD(sums)->store_reals(out, (nds_total *)totals, NULL, 1, n * parts, type->kind,
                                type->itemsize / parts);
}

/* ---- Into new results ---- */

/* Returns a term's slots for a piece of the block's cells, which may be in `buffer`. */
static slots read_slots(const nds_cell_block *block, nds_piece at, nds_term_kind kind,
                        int64_t *buffer) {
    const nds_job *job = block->slab->job;
    const nds_term *term = nds_find_term(&job->in_table, kind);
    slots self = {.block = block,
                  .term = term,
                  .n = at.rows * at.columns,
                  .first = (block->first + at.row) * job->row.columns + at.column};
    if (!term) {
        return self;
    }
    int64_t step = term->columns == job->row.columns ? term->width : 0;
    int64_t cell_bytes = job->in_table.cell_bytes;
    char *start = block->table + at.row * cell_bytes + term->offset + at.column * step;
    if (cell_bytes == job->row.columns * step) {
        self.words = (const int64_t *)(void *)start;
    } else {
        nds_copy_grid((nds_grid){(char *)buffer, at.columns * term->width, term->width},
                      (nds_grid){start, cell_bytes, step}, at.rows, at.columns, term->width);
        self.words = buffer;
    }
    return self;
}

static void write_means(const slots *self, char *out, nds_piece at, const int64_t *counts,
                        const nds_array *type) {
    int64_t *spare = self->block->buffers->spare, *means = self->block->buffers->words + WORKING;
    if (self->term->kind == NDS_TERM_TIMES) {
        for (int64_t i = 0; i < self->n; i++) {
            nds_store64(out + 8 * i, (uint64_t)nds_mean_of_times(time_sum_at(self, i), counts[i]));
        }
        return;
    }
    const int64_t *divisors = read_slots(self->block, at, NDS_TERM_WEIGHTS, spare).words;
    if (!divisors) {
        NDS_SIMD(sums)->to_doubles((nds_total *)spare, (const char *)counts, self->n, NDS_INT, 8);
        divisors = spare;
    }
    NDS_SIMD(terms)->divide(means, self->words, divisors, self->n, self->term->parts);
    write_reals(out, means, self->n, type);
}

static void write_sums(const slots *self, char *out, const nds_array *type) {
    if (self->term->kind == NDS_TERM_REALS) {
        write_reals(out, self->words, self->n, type);
    } else if (self->term->kind == NDS_TERM_TIMES) {
        for (int64_t i = 0; i < self->n; i++) {
            write_time(self, out, i, time_sum_at(self, i));
        }
    } else {
        nds_copy_grid((nds_grid){out, 0, type->itemsize}, (nds_grid){(char *)self->words, 0, 8}, 1,
                      self->n, type->itemsize);
    }
}

/* Flags the slots whose `marks` say that they got no value, and returns whether there are any. */
static bool flag_empty(const slots *self, const int64_t *marks) {
    nds_job *job = self->block->slab->job;
    uint8_t *flags = self->block->buffers->flags;
    bool searches = nds_is_search(self->term->kind);
    NDS_SIMD(terms)->flag_equal(flags, marks, self->n, searches ? NDS_UNSET : 0);
    const uint8_t *first = memchr(flags, 1, (size_t)self->n);
    if (first && searches) {
        nds_atomic_lower(&job->first_empty, (self->first + (first - flags)) / job->row.columns);
    }
    return first;
}

/* The first and the last values, which may be too wide for a buffer. */
static void store_ends(const slots *self, const nds_group_result *result) {
    const nds_slab *slab = self->block->slab;
    const nds_row_type *row = &slab->job->row;
    char *out = slab->job->write->copies ? NULL : result->out->data + self->first * row->width;
    bool swaps =
        row->kind != NDS_OPAQUE && slab->operands[NDS_VALUES].swapped != result->out->swapped;
    if (flag_empty(self, self->block->buffers->positions)) {
        nds_fill_result(slab, result, self->first, self->n);
        if (swaps) { /* twice, for the fill */
            swap_items(out, self->n, row->kind, row->width);
        }
    }
    fetch_winners(self, out, NULL);
    if (swaps) {
        swap_items(out, self->n, row->kind, row->width);
    }
}

static void store_result(const nds_cell_block *block, nds_piece at,
                         const nds_group_result *result) {
    const nds_slab *slab = block->slab;
    const nds_array *type = result->out;
    nds_buffers *buffers = block->buffers;
    nds_term_kind kind = nds_term_for(result);
    slots self = read_slots(block, at, kind, buffers->words);
    const int64_t *marks = buffers->positions;
    if (nds_is_search(kind)) {
        find_winners(&self);
    } else if (result->empty || result->reduction == NDS_MEAN) {
        marks = read_slots(block, at, NDS_TERM_COUNT, buffers->positions).words;
    }
    if (kind == NDS_TERM_FIRST || kind == NDS_TERM_LAST) {
        store_ends(&self, result);
        return;
    }
    bool is_target = result == slab->job->write->results;
    char *out = is_target ? nds_view_target(&slab->target, 0, self.first, buffers->staged)
                          : type->data + self.first * type->itemsize;
    if (result->reduction == NDS_ARGMIN || result->reduction == NDS_ARGMAX) {
        memcpy(out, buffers->positions, (size_t)self.n * 8);
    } else if (nds_is_ranked(kind)) {
        write_extremes(&self, out);
    } else if (result->reduction == NDS_MEAN) {
        write_means(&self, out, at, marks, type);
    } else {
        write_sums(&self, out, type);
    }
    if (type->swapped) {
        swap_items(out, self.n, type->kind, type->itemsize);
    }
    if ((nds_is_search(kind) || (result->empty && marks)) && flag_empty(&self, marks)) {
        static const char zeros[8];
        NDS_SIMD(terms)->fill_flagged(out, buffers->flags, self.n,
                                      result->empty ? result->empty : zeros, type->itemsize);
    }
    nds_view_commit(&slab->target, 0, self.first, is_target ? self.n : 0, buffers->staged);
}

/* ---- Into the target, in place ---- */

/* Combines the slots with a copy of their items that is contiguous and native. */
static void combine_with_copy(const slots *self, char *held, nds_updates updates) {
    const nds_array *type = self->block->slab->job->write->results->out;
    int64_t *totals = self->block->buffers->words + WORKING;
    if (self->term->kind == NDS_TERM_TIMES) {
        for (int64_t i = 0; i < self->n; i++) {
            nds_time_sum time = nds_time_sum_of((int64_t)nds_load64(held + 8 * i));
            write_time(self, held, i, nds_add_times(time, time_sum_at(self, i)));
        }
    } else if (updates.step == NDS_STEP_ADD_TOTAL && updates.width == 2) {
        NDS_SIMD(sums)->to_doubles((nds_total *)totals, held, self->n, type->kind, 2);
        updates.slots = (char *)totals;
        updates.width = updates.cell_step = 8;
        NDS_SIMD(combine)->update(&updates);
        write_reals(held, totals, self->n, type);
    } else {
        updates.slots = held;
        NDS_SIMD(combine)->update(&updates);
    }
}

/* For targets that no step can work on: swapped ones, times and floats of two bytes. */
static void combine_through_copy(const slots *self, nds_updates updates) {
    const nds_view *target = &self->block->slab->target;
    int64_t *numbers = self->block->buffers->spare, swapped = target->swapped ? self->n : 0;
    char *held = self->block->buffers->staged;
    NDS_SIMD(cells)->count_from(numbers, self->n, 0, 1);
    nds_updates in = copies_to(held, numbers, self->n, target->width);
    nds_updates out = copies_to(target->data, updates.cells, self->n, target->width);
    in.values = target->data, in.picks = updates.cells;
    in.value_step = out.cell_step = updates.cell_step;
    out.values = held;
    updates.cells = numbers, updates.cell_step = target->width;

    NDS_SIMD(combine)->update(&in);
    swap_items(held, swapped, target->kind, target->width);
    combine_with_copy(self, held, updates);
    swap_items(held, swapped, target->kind, target->width);
    if (!self->block->slab->job->dry_run) {
        NDS_SIMD(combine)->update(&out);
    }
}

static void combine_with_target(const slots *self, bool prefetch) {
    const nds_slab *slab = self->block->slab;
    const nds_term *term = self->term;
    nds_buffers *buffers = self->block->buffers;
    int64_t *offsets = buffers->words + OFFSETS, width = slab->target.width;
    nds_updates updates = {.step = term->kind == NDS_TERM_REALS ? NDS_STEP_ADD_TOTAL : term->merge,
                           .width = width / term->parts,
                           .n = self->n,
                           .columns = term->parts,
                           .slots = slab->target.data,
                           .cells = offsets,
                           .values = (const char *)self->words,
                           .value_step = term->width,
                           .prefetch = prefetch};
    if (nds_is_search(term->kind)) {
        find_winners(self);
        if (term->kind == NDS_TERM_LAST) {
            fetch_winners(self, NULL, NULL);
            return;
        }
        write_extremes(self, (char *)(buffers->words + WORKING));
        updates.step = NDS_STEP_KEEP_BEST;
        updates.by = &slab->job->row.by[term->kind == NDS_TERM_MAX];
        updates.values = (const char *)(buffers->words + WORKING);
        updates.value_step = width;
    }
    memcpy(offsets, self->places, (size_t)self->n * sizeof *offsets);
    updates.cell_step = nds_walk_locate(&slab->target.walk, offsets, self->n);
    if (slab->target.swapped || term->kind == NDS_TERM_TIMES ||
        (term->kind == NDS_TERM_REALS && width == 2)) {
        combine_through_copy(self, updates);
    } else {
        for (int64_t i = 0; prefetch && i < nds_min(self->n, NDS_CELLS_AHEAD); i++) {
            NDS_PREFETCH(updates.slots + offsets[i] * updates.cell_step);
        }
        NDS_SIMD(combine)->update(&updates);
    }
}

/* A slot that still holds its start would change nothing, so its place is left alone: another
 * thread may be writing there. `named` cells are cleared as they are read, so that one that is
 * named again gets nothing more. */
NDS_INLINE void pass_on_changes(const nds_cell_block *block, const int64_t *named, int64_t cells,
                                int64_t columns, int64_t words) {
    const nds_term *term = block->slab->job->in_table.terms;
    int64_t *table = (int64_t *)(void *)block->table, *changes = block->buffers->words;
    int64_t *places = changes + PLACES, n = 0;
    const int64_t start = term->start, first = block->first * columns;
    for (int64_t i = 0; i < cells; i++) {
        int64_t at = (named ? named[i] : i) * columns;
        for (int64_t end = at + columns; at < end; at++) {
            bool changed = false;
            for (int64_t k = 0; k < words; k++) {
                changes[n * words + k] = table[at * words + k];
                changed |= table[at * words + k] != start;
                if (named) {
                    table[at * words + k] = start;
                }
            }
            places[n] = first + at;
            n += changed;
            if (n == NDS_PIECE) {
                combine_with_target(&(slots){block, term, changes, n, 0, places}, named);
                n = 0;
            }
        }
    }
    combine_with_target(&(slots){block, term, changes, n, 0, places}, named);
}

NDS_INLINE void finish_in_place(const nds_cell_block *block, const int64_t *named, int64_t cells) {
    const nds_term *term = block->slab->job->in_table.terms;
    if (term->width == 16) {
        pass_on_changes(block, named, cells, term->columns, 2);
    } else if (term->columns > 1) {
        pass_on_changes(block, named, cells, term->columns, 1);
    } else {
        pass_on_changes(block, named, cells, 1, 1);
    }
}

void nds_finish_named_cells(const nds_cell_block *block, const nds_batch *batch) {
    finish_in_place(block, batch->cells, batch->n);
}

void nds_finish_table(const nds_cell_block *block) {
    const nds_job *job = block->slab->job;
    if (job->write->in_place) {
        finish_in_place(block, NULL, block->count);
        return;
    }
    for (nds_piece at = {0}; nds_next_piece(&at, block->count, job->row.columns);) {
        for (int i = 0; i < job->write->result_count; i++) {
            store_result(block, at, &job->write->results[i]);
        }
    }
}
