#include "combine/table.h"

#include "array/copy.h"
#include "array/items.h"

/* A NULL item stands for zero bytes. */
static void fill(nds_grid items, int64_t lines, int64_t length, const void *item, int64_t width) {
    static const char zeros[16];
    const char *bytes = item;
    if (lines == 1 && items.step == width &&
        (!item || (bytes[0] == 0 && memcmp(bytes, bytes + 1, (size_t)(width - 1)) == 0))) {
        memset(items.data, 0, (size_t)(length * width));
    } else {
        nds_copy_grid(items, (nds_grid){(char *)(item ? bytes : zeros), 0, 0}, lines, length,
                      width);
    }
}

void nds_fill_result(const nds_slab *slab, const nds_group_result *result, int64_t first,
                     int64_t n) {
    const nds_view *target = &slab->target;
    if (target->contiguous) {
        int64_t width = result->out->itemsize;
        char *data = result == slab->job->write->results ? target->data : result->out->data;
        fill((nds_grid){data + first * width, 0, width}, 1, n, result->empty, width);
        return;
    }
    nds_cursor cursor;
    nds_cursor_start(&cursor, &target->walk, first, first + n);
    for (nds_tile tile; nds_next_tile(&cursor, &tile);) {
        nds_grid items = {target->data + tile.offset[NDS_SRC],
                          nds_walk_line_step(&target->walk, NDS_SRC),
                          nds_walk_inner(&target->walk).step[NDS_SRC]};
        fill(items, tile.lines, tile.length, result->empty, target->width);
    }
}

void nds_clear_block(const nds_cell_block *block) {
    const nds_job *job = block->slab->job;
    const nds_combiner *table = &job->in_table;
    if (!block->table) {
        if (!job->write->in_place) {
            nds_fill_result(block->slab, job->write->results, block->first * job->row.columns,
                            block->count * job->row.columns);
        }
        return;
    }
    /* The sums come first and the searches last, and each kind has one start. */
    if (table->terms->start == table->terms[table->count - 1].start) {
        fill((nds_grid){block->table, 0, 8}, 1, block->count * table->cell_bytes / 8,
             &table->terms->start, 8);
        return;
    }
    memset(block->table, 0, (size_t)table->joined_slots * 8); /* for the padding */
    for (const nds_term *term = table->terms; term < table->terms + table->count; term++) {
        fill((nds_grid){block->table + term->offset, 0, 8}, 1, term->columns * term->width / 8,
             &term->start, 8);
    }
    fill((nds_grid){block->table + table->cell_bytes, 0, table->cell_bytes}, 1, block->count - 1,
         block->table, table->cell_bytes);
}

void nds_clear_up_to(const nds_cell_block *block, int64_t lowest, int64_t highest) {
    nds_range *cleared = block->cleared;
    int64_t step = nds_cells_at_once(block->slab->job);
    nds_range wanted = {lowest / step * step, nds_min((highest / step + 1) * step, block->count),
                        NULL};
    if (cleared->first == cleared->end) {
        cleared->first = cleared->end = wanted.first;
    }
    const nds_range sides[] = {{wanted.first, cleared->first, NULL},
                               {cleared->end, wanted.end, NULL}};
    for (const nds_range *side = sides; side < sides + 2; side++) {
        if (side->first < side->end) {
            nds_cell_block part = *block;
            int64_t start = nds_spaced(side->first, block->gap_shift);
            part.table += start * block->slab->job->in_table.cell_bytes;
            part.count = nds_spaced(side->end, block->gap_shift) - start;
            nds_clear_block(&part);
        }
    }
    cleared->first = nds_min(cleared->first, wanted.first);
    cleared->end = nds_max(cleared->end, wanted.end);
}

void nds_clear_named_cells(const nds_cell_block *block, const nds_batch *batch) {
    const nds_combiner *table = &block->slab->job->in_table;
    int64_t words = table->cell_bytes / 8, start = table->terms->start;
    int64_t *slots = (int64_t *)(void *)block->table;
    for (int64_t i = 0; i < batch->n; i++) {
        for (int64_t k = 0; k < words; k++) {
            slots[batch->cells[i] * words + k] = start;
        }
    }
}

void nds_merge_table(const nds_cell_block *block, const char *later) {
    const nds_combiner *table = &block->slab->job->in_table;
    /* With one term, the whole table is one row of slots. */
    int64_t rows = table->count == 1 ? 1 : block->count, cells = block->count / rows;
    NDS_SIMD(cells)->count_from(block->buffers->cells, rows, 0, 1);
    for (const nds_term *term = table->terms; term < table->terms + table->count; term++) {
        NDS_SIMD(combine)->update(&(nds_updates){.step = term->merge,
                                                 .width = term->width / term->parts,
                                                 .n = rows,
                                                 .columns = cells * term->columns * term->parts,
                                                 .slots = block->table + term->offset,
                                                 .cells = block->buffers->cells,
                                                 .cell_step = table->cell_bytes,
                                                 .values = later + term->offset,
                                                 .value_step = table->cell_bytes});
    }
}
