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
    for (const nds_term *term = table->terms; term < table->terms + table->count; term++) {
        fill((nds_grid){block->table + term->offset, 0, 8}, 1, term->columns * term->width / 8,
             &term->start, 8);
    }
    fill((nds_grid){block->table + table->cell_bytes, 0, table->cell_bytes}, 1, block->count - 1,
         block->table, table->cell_bytes);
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
    const nds_term *end = table->terms + table->count;
    /* If all the slots are alike, the whole table is one row of them. */
    bool alike = table->terms + table->terms->joined == end;
    int64_t rows = alike ? 1 : block->count;
    NDS_SIMD(combine)->count_from(block->buffers->cells, rows, 0, 1);
    for (const nds_term *term = table->terms; term < end; term += term->joined) {
        int64_t columns = term->joined * term->columns * term->parts;
        NDS_SIMD(combine)->update(&(nds_updates){.step = term->merge,
                                                 .width = term->width / term->parts,
                                                 .n = rows,
                                                 .columns = columns * (alike ? block->count : 1),
                                                 .slots = block->table + term->offset,
                                                 .cells = block->buffers->cells,
                                                 .cell_step = table->cell_bytes,
                                                 .values = later + term->offset,
                                                 .value_step = table->cell_bytes});
    }
}
