#include "combine/partials.h"

#include <string.h>

#include "combine/finish.h"
#include "combine/table.h"
#include "runtime/float_mode.h"
#include "runtime/memory.h"
#include "runtime/parallel.h"

enum { PAGE = 4096 };

/* With 256 bins for each feature, say, the commonest bins of all the features would share a few
 * sets of the cache, and take ten times as long. Gaps prevent that. */
bool nds_needs_gaps(const nds_slab *slab) {
    /* Random cells put about 8 lines of the sample in each set. */
    enum {
        SETS = PAGE / NDS_CACHE_LINE,
        SAMPLED = 8 * SETS,
        CROWDED = 19,
        FEWEST_WRITES = 1 << 16
    };
    const nds_combiner *combiner = &slab->job->in_table;
    int64_t bytes = combiner->cell_bytes, cells[SAMPLED];
    bool seldom_stores = combiner->count == 1 && nds_is_search(combiner->terms->kind);
    if (slab->writes < FEWEST_WRITES || seldom_stores || NDS_CACHE_LINE % bytes != 0 ||
        slab->cells < CROWDED * PAGE / bytes ||
        !nds_read_cells(slab, slab->writes / 2, SAMPLED, cells)) {
        return false;
    }
    uint64_t pages[SETS] = {0}; /* a bit for the hash of each page that the set has a line of */
    for (int i = 0; i < SAMPLED; i++) {
        uint64_t at = (uint64_t)cells[i] * (uint64_t)bytes;
        pages[at / NDS_CACHE_LINE % SETS] |= UINT64_C(1)
                                             << (at / PAGE * UINT64_C(0x9E3779B97F4A7C15) >> 58);
    }
    int most = 0;
    for (int set = 0; set < SETS; set++) {
        most = (int)nds_max(most, nds_popcount(pages[set]));
    }
    return most >= CROWDED;
}

nds_status nds_allocate_partials(nds_partials *self, bool of_chunks, bool lazily) {
    const nds_chunks *chunks = self->chunks;
    int64_t cell_bytes = self->combiner->cell_bytes;
    if (!of_chunks && chunks->busy_count == 0) {
        return NDS_OK;
    }
    self->gap_shift = lazily && self->spaced ? nds_highest_bit((uint64_t)(PAGE / cell_bytes)) : 0;
    /* The spare line keeps neighbours from sharing one. */
    self->table_step =
        (nds_spaced(self->slab->cells, self->gap_shift) * cell_bytes / NDS_CACHE_LINE + 2) *
        NDS_CACHE_LINE;
    int64_t tables = of_chunks ? chunks->copies * self->table_step : 0;
    int64_t cuts = chunks->all_cuts * cell_bytes << chunks->shift;
    self->memory =
        nds_allocate(chunks->count, tables + cuts + (int64_t)sizeof(nds_range) + NDS_CACHE_LINE);
    if (!self->memory) {
        return NDS_NO_MEMORY;
    }
    self->tables = of_chunks ? nds_next_line(self->memory) : NULL;
    self->cut_tables = nds_next_line(self->memory) + chunks->count * tables;
    if (lazily) {
        self->cleared = (nds_range *)(void *)(self->cut_tables + chunks->count * cuts);
        memset(self->cleared, 0, (size_t)chunks->count * sizeof *self->cleared);
    }
    return NDS_OK;
}

/* Table i of those that hold the cell `first`, from that cell on, or NULL if it has no values
 * there. */
static char *table_of(const nds_partials *self, const nds_busy_block *busy, int64_t i,
                      int64_t first) {
    if (!busy) {
        bool untouched =
            self->cleared && (first < self->cleared[i].first || first >= self->cleared[i].end);
        return untouched ? NULL : nds_chunk_table(self, 0, first) + i * self->table_step;
    }
    nds_cell_block block = nds_cut_block(self, busy, i / busy->cuts, i % busy->cuts, NULL);
    return block.table + (first - block.first) * self->combiner->cell_bytes;
}

static int64_t merge_and_finish(const void *context, nds_range cells) {
    const nds_partials *self = context;
    const nds_chunks *chunks = self->chunks;
    int64_t most = nds_cells_at_once(self->slab->job);
    nds_float_mode mode = nds_default_float_mode();
    for (int64_t first = cells.first, end; first < cells.end; first = end) {
        const nds_busy_block *busy = nds_find_busy_block(chunks, first >> chunks->shift);
        int shift = chunks->busy_count ? chunks->shift : self->gap_shift;
        end = shift || chunks->busy_count ? ((first >> shift) + 1) << shift : cells.end;
        if (!busy && !self->tables) {
            continue;
        }
        end = nds_min(end, nds_min((first / most + 1) * most, cells.end));
        nds_cell_block block = {.slab = self->slab,
                                .buffers = (nds_buffers *)(void *)cells.scratch,
                                .first = first,
                                .count = end - first};
        for (int64_t i = 0; i < chunks->count * (busy ? busy->cuts : chunks->copies); i++) {
            char *table = table_of(self, busy, i, first);
            if (!block.table) {
                block.table = table;
            } else if (table) {
                nds_merge_table(&block, table);
            }
        }
        if (!block.table) {
            block.table = nds_chunk_table(self, 0, first);
            nds_clear_block(&block);
        }
        nds_finish_table(&block);
    }
    nds_restore_float_mode(mode);
    return NDS_NO_FAULT;
}

nds_status nds_finish_partials(nds_partials *self, nds_status so_far) {
    const nds_slab *slab = self->slab;
    if (so_far == NDS_OK && self->memory && !nds_atomic_load(&slab->job->bad_key)) {
        /* Every cell is charged as a busy one would be, so that a busy block is shared out too. */
        int64_t tables =
            self->chunks->count * self->chunks->copies * nds_min(self->chunks->most_cuts, 32);
        int64_t cost = (tables + 2) * self->combiner->cell_bytes;
        so_far = nds_parallel_for_with_scratch(slab->cells, cost, sizeof(nds_buffers),
                                               merge_and_finish, self);
    }
    nds_free(self->memory);
    return so_far;
}
