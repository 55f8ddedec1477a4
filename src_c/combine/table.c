#include "combine/table.h"

#include "array/copy.h"
#include "array/items.h"
#include "simd/sums.h"

/* What the slot of a search holds until it gets a value. No position is this large. */
#define UNSET INT64_MAX
/* -0.0, which changes nothing that it is added to. */
#define NEGATIVE_ZERO INT64_MIN

void nds_fill_target(const nds_slab *slab, int64_t first, int64_t n) {
    static const char zero[16];
    const nds_view *target = &slab->target;
    const char *fill = slab->job->write->fill;
    if (target->contiguous && slab->job->fills_zeros) {
        memset(target->data + first * target->width, 0, (size_t)(n * target->width));
        return;
    }
    nds_cursor cursor;
    nds_cursor_start(&cursor, &target->walk, first, first + n);
    for (nds_tile tile; nds_next_tile(&cursor, &tile);) {
        nds_grid items = {target->data + tile.offset[NDS_SRC],
                          nds_walk_line_step(&target->walk, NDS_SRC),
                          nds_walk_inner(&target->walk).step[NDS_SRC]};
        nds_copy_grid(items, (nds_grid){(char *)(fill ? fill : zero), 0, 0}, tile.lines,
                      tile.length, target->width);
    }
}

void nds_clear_table(const nds_cell_block *block) {
    const nds_job *job = block->slab->job;
    int64_t words = block->count * job->columns * job->in_table.width / 8;
    int64_t word = nds_finds_winners(job)                        ? UNSET
                   : job->write->in_place && nds_adds_reals(job) ? NEGATIVE_ZERO
                                                                 : 0;
    if (word == 0) {
        memset(block->table, 0, (size_t)words * 8);
    } else {
        nds_copy_grid((nds_grid){block->table, 0, 8}, (nds_grid){(char *)&word, 0, 0}, 1, words, 8);
    }
    if (job->counted) {
        memset(block->counts, 0, (size_t)block->count * 8);
    }
}

static void merge_slots(char *slots, const char *later, int64_t n, nds_step step, int64_t width) {
    NDS_SIMD(combine)->update(&(nds_updates){.step = step,
                                             .width = width,
                                             .n = 1,
                                             .columns = n,
                                             .slots = slots,
                                             .cells = &(int64_t){0},
                                             .values = later});
}

void nds_merge_table(const nds_cell_block *block, const nds_cell_block *later) {
    const nds_job *job = block->slab->job;
    nds_step step = nds_finds_winners(job) ? NDS_STEP_LOWEST
                    : nds_adds_reals(job)  ? NDS_STEP_ADD_REAL
                                           : NDS_STEP_ADD_INTEGER;
    merge_slots(block->table, later->table, block->count * job->columns, step, job->in_table.width);
    if (job->counted) {
        merge_slots((char *)block->counts, (char *)later->counts, block->count,
                    NDS_STEP_ADD_INTEGER, 8);
    }
}

/* ---- Sums ---- */

/* No step takes floats of two bytes, so they are converted one at a time. */
static void add_to_short_floats(const nds_job *job, const nds_updates *updates) {
    for (int64_t i = 0; i < updates->n; i++) {
        char *item = updates->slots + updates->cells[i] * updates->cell_step;
        const char *total = updates->values + 8 * i;
        if ((int64_t)nds_load64(total) != NEGATIVE_ZERO) {
            nds_total sum;
            NDS_SIMD(sums)->to_doubles(&sum, item, 1, job->target_kind, 2);
            merge_slots((char *)&sum, total, 1, NDS_STEP_ADD_REAL, 8);
            NDS_SIMD(sums)->store_reals(item, &sum, NULL, 1, 1, job->target_kind, 2);
        }
    }
}

/* Adds totals to the target's columns at `places`, which it changes. */
static void add_totals(const nds_slab *slab, int64_t *places, const char *totals, int64_t n,
                       bool prefetch) {
    const nds_job *job = slab->job;
    nds_updates updates = {.step = nds_adds_reals(job) ? NDS_STEP_ADD_TOTAL : NDS_STEP_ADD_INTEGER,
                           .width = job->target_width,
                           .n = n,
                           .columns = 1,
                           .slots = slab->target.data,
                           .cells = places,
                           .cell_step = nds_walk_locate(&slab->target.walk, places, n),
                           .values = totals,
                           .value_step = 8,
                           .prefetch = prefetch};
    if (nds_adds_reals(job) && job->target_width == 2) {
        add_to_short_floats(job, &updates);
    } else {
        NDS_SIMD(combine)->update(&updates);
    }
}

/* The count of each of `n` slots from `first` on. */
static const int64_t *counts_of_slots(const nds_cell_block *block, int64_t first, int64_t n) {
    int64_t columns = block->slab->job->columns, *counts = block->buffers->spare;
    if (columns == 1) {
        return block->counts + first;
    }
    for (int64_t i = 0, cell = first / columns; i < n; cell++) {
        for (int64_t end = nds_min(n, (cell + 1) * columns - first); i < end; i++) {
            counts[i] = block->counts[cell];
        }
    }
    return counts;
}

NDS_INLINE void fill_uncounted(char *out, const int64_t *counts, int64_t n, const char *fill,
                               int64_t parts, int64_t width) {
    for (int64_t i = 0; i < n; i++) {
        const char *item = counts[i] ? out + i * width : fill + (i & (parts - 1)) * width;
        nds_copy_item(out + i * width, item, width);
    }
}

static void store_totals(const nds_cell_block *block, int64_t first, int64_t n) {
    const nds_slab *slab = block->slab;
    const nds_job *job = slab->job;
    int64_t place = block->first * job->columns + first, width = job->target_width;
    char *totals = block->table + 8 * first;
    char *out = nds_view_target(&slab->target, 0, place, block->buffers->staged);
    const int64_t *counts = job->counted ? counts_of_slots(block, first, n) : NULL;
    if (job->write->reduction == NDS_MEAN) {
        NDS_SIMD(combine)->divide(totals, counts, n);
    }
    if (nds_adds_reals(job)) {
        NDS_SIMD(sums)->store_reals(out, (nds_total *)(void *)totals, NULL, 1, n, job->target_kind,
                                    width);
    } else {
        nds_copy_grid((nds_grid){out, 0, width}, (nds_grid){totals, 0, 8}, 1, n, width);
    }
    if (counts && job->write->fill) {
        NDS_BY_WIDTH(width, fill_uncounted, out, counts, n, job->write->fill, job->parts)
    }
    nds_view_commit(&slab->target, 0, place, n, block->buffers->staged);
}

void nds_clear_named_cells(const nds_cell_block *block, const nds_batch *batch) {
    int64_t columns = block->slab->job->columns, *slots = (int64_t *)(void *)block->table;
    for (int64_t i = 0; i < batch->n; i++) {
        for (int64_t k = 0; k < columns; k++) {
            slots[batch->cells[i] * columns + k] = NEGATIVE_ZERO;
        }
    }
}

/* A slot is cleared as it is read, so that a cell that is named again gets nothing more. */
void nds_finish_named_cells(const nds_cell_block *block, const nds_batch *batch) {
    int64_t columns = block->slab->job->columns, *slots = (int64_t *)(void *)block->table;
    int64_t *places = block->buffers->spare, *totals = block->buffers->converted, n = 0;
    for (int64_t i = 0; i < batch->n; i++) {
        for (int64_t at = batch->cells[i] * columns, end = at + columns; at < end; at++) {
            places[n] = block->first * columns + at;
            totals[n++] = slots[at];
            slots[at] = NEGATIVE_ZERO;
            if (n == NDS_BATCH) {
                add_totals(block->slab, places, (const char *)totals, n, true);
                n = 0;
            }
        }
    }
    add_totals(block->slab, places, (const char *)totals, n, true);
}

/* ---- Searches ---- */

static void note_empty_cell(nds_job *job, int64_t cell) {
    int64_t first;
    do {
        first = nds_atomic_load(&job->first_empty);
    } while (cell < first && !nds_atomic_replace(&job->first_empty, first, cell));
}

/* The position in each slot, or UNSET. */
NDS_INLINE int64_t winner_of(const nds_job *job, const int64_t *slots, int64_t i) {
    if (job->in_table.width == 16) {
        return slots[2 * i + 1];
    }
    int64_t position = job->in_table.form == NDS_FORM_POSITION ? -slots[i] : slots[i] & UINT32_MAX;
    return slots[i] == UNSET ? UNSET : position;
}

/* Most extremes follow from their keys, which saves reading the values again. Returns whether some
 * do not. */
static bool store_keys(const nds_cell_block *block, const int64_t *slots, int64_t start,
                       int64_t n) {
    const nds_slab *slab = block->slab;
    const nds_job *job = slab->job;
    char *out = nds_view_target(&slab->target, 0, start, block->buffers->staged);
    bool ambiguous =
        NDS_SIMD(combine)->unrank(out, slots, n, &job->by, job->write->fill, job->in_table.width);
    nds_view_commit(&slab->target, 0, start, n, block->buffers->staged);
    return ambiguous;
}

/* Lists the slots that have a winner, as places in the target, and the winners' positions. */
static int64_t list_winners(const nds_job *job, const int64_t *slots, int64_t start, int64_t n,
                            bool only_ambiguous, nds_buffers *buffers) {
    bool pairs = job->in_table.width == 16;
    int64_t found = 0, nan_key = job->by.nan_key;
    for (int64_t i = 0; i < n; i++) {
        int64_t position = winner_of(job, slots, i), key = pairs ? slots[2 * i] : slots[i] >> 32;
        buffers->cells[found] = start + i;
        buffers->positions[found] = position;
        found += (position != UNSET) & (!only_ambiguous | (key == 0) | (key == nan_key));
    }
    return found;
}

static void store_winners(const nds_cell_block *block, int64_t first, int64_t n) {
    const nds_slab *slab = block->slab;
    const nds_job *job = slab->job;
    int64_t *places = block->buffers->cells, *positions = block->buffers->positions;
    const int64_t *slots = (const int64_t *)(void *)(block->table + first * job->in_table.width);
    int64_t start = block->first * job->columns + first;
    nds_reduction reduction = job->write->reduction;
    bool gives_positions = reduction == NDS_ARGMIN || reduction == NDS_ARGMAX;
    bool from_keys =
        !job->write->in_place && !gives_positions && reduction != NDS_LAST && !slab->values.swapped;
    if (job->write->first_empty &&
        nds_atomic_load(&slab->job->first_empty) > start / job->columns) {
        int64_t filled = 0;
        while (filled < n && winner_of(job, slots, filled) != UNSET) {
            filled++;
        }
        note_empty_cell(slab->job, filled < n ? (start + filled) / job->columns : INT64_MAX);
    }
    if (from_keys && !store_keys(block, slots, start, n)) {
        return;
    }
    int64_t found = list_winners(job, slots, start, n, from_keys, block->buffers);
    if (found < n && !from_keys && !job->write->in_place) {
        nds_fill_target(slab, start, n);
    }
    nds_updates updates = {.step = job->write->in_place ? job->in_target.step : NDS_STEP_COPY,
                           .width = job->target_width,
                           .n = found,
                           .columns = 1,
                           .slots = slab->target.data,
                           .cells = places,
                           .values = (const char *)positions,
                           .value_step = 8,
                           .by = &job->by};
    if (!gives_positions) {
        for (int64_t i = 0; job->columns > 1 && i < found; i++) {
            positions[i] = positions[i] * job->columns + places[i] % job->columns;
        }
        updates.values = slab->values.data;
        updates.value_step = nds_walk_locate(&slab->values.walk, positions, found);
        updates.picks = positions;
    }
    updates.cell_step = nds_walk_locate(&slab->target.walk, places, found);
    NDS_SIMD(combine)->update(&updates);
}

void nds_finish_table(const nds_cell_block *block) {
    const nds_job *job = block->slab->job;
    int64_t slots = block->count * job->columns;
    for (int64_t first = 0; first < slots; first += NDS_BATCH) {
        int64_t n = nds_min(NDS_BATCH, slots - first), *places = block->buffers->cells;
        if (nds_finds_winners(job)) {
            store_winners(block, first, n);
        } else if (job->write->in_place) {
            NDS_SIMD(combine)->count_from(places, n, block->first * job->columns + first, 1);
            add_totals(block->slab, places, block->table + 8 * first, n, false);
        } else {
            store_totals(block, first, n);
        }
    }
}
