#include "combine/partials.h"

#include "combine/finish.h"
#include "combine/table.h"
#include "runtime/float_mode.h"
#include "runtime/memory.h"
#include "runtime/parallel.h"

nds_status nds_allocate_partials(nds_partials *self, bool of_chunks) {
    const nds_chunks *chunks = self->chunks;
    int64_t cell_bytes = self->combiner->cell_bytes;
    if (of_chunks) {
        /* The spare line keeps neighbours from sharing one. */
        self->table_step = (self->slab->cells * cell_bytes / NDS_CACHE_LINE + 2) * NDS_CACHE_LINE;
        self->tables = nds_allocate(chunks->count * chunks->copies, self->table_step);
    }
    if (chunks->busy_count) {
        self->cut_tables =
            nds_allocate(chunks->count * chunks->all_cuts, cell_bytes << chunks->shift);
    }
    bool lacking = (of_chunks && !self->tables) || (chunks->busy_count && !self->cut_tables);
    return lacking ? NDS_NO_MEMORY : NDS_OK;
}

/* Table i of those that hold the cell `first`, from that cell on. */
static char *table_of(const nds_partials *self, const nds_busy_block *busy, int64_t i,
                      int64_t first) {
    if (!busy) {
        return nds_chunk_table(self, 0, first) + i * self->table_step;
    }
    nds_cell_block block = nds_cut_block(self, busy, i / busy->cuts, i % busy->cuts, NULL);
    return block.table + (first - block.first) * self->combiner->cell_bytes;
}

static int64_t merge_and_finish(const void *context, nds_range cells) {
    const nds_partials *self = context;
    const nds_chunks *chunks = self->chunks;
    int64_t most = nds_max(NDS_BATCH / self->slab->job->row.columns, 1);
    nds_float_mode mode = nds_default_float_mode();
    for (int64_t first = cells.first, end; first < cells.end; first = end) {
        const nds_busy_block *busy = nds_find_busy_block(chunks, first >> chunks->shift);
        end = chunks->busy_count ? ((first >> chunks->shift) + 1) << chunks->shift : cells.end;
        if (!busy && !self->tables) {
            continue;
        }
        end = nds_min(end, nds_min(first + most, cells.end));
        nds_cell_block block = {self->slab,  (nds_buffers *)(void *)cells.scratch, first,
                                end - first, table_of(self, busy, 0, first),       0};
        for (int64_t i = 1; i < chunks->count * (busy ? busy->cuts : chunks->copies); i++) {
            nds_merge_table(&block, table_of(self, busy, i, first));
        }
        nds_finish_table(&block);
    }
    nds_restore_float_mode(mode);
    return NDS_NO_FAULT;
}

nds_status nds_finish_partials(nds_partials *self, nds_status so_far) {
    const nds_slab *slab = self->slab;
    if (so_far == NDS_OK && (self->tables || self->cut_tables) &&
        !nds_atomic_load(&slab->job->bad_key)) {
        int64_t tables = self->chunks->count * self->chunks->copies;
        so_far =
            nds_parallel_for_with_scratch(slab->cells, (tables + 2) * self->combiner->cell_bytes,
                                          sizeof(nds_buffers), merge_and_finish, self);
    }
    nds_free(self->tables);
    nds_free(self->cut_tables);
    return so_far;
}
