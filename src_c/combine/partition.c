/* Each chunk's writes are sorted by block in *rounds*, which bound the scratch. After each round,
 * threads take the blocks, and the cuts of the busy ones. */
#include "combine/partition.h"

#include "combine/sorted_writes.h"
#include "combine/table.h"
#include "runtime/memory.h"
#include "runtime/parallel.h"

enum { BLOCKS_PER_THREAD = 4, BLOCK_BYTES = 256 << 10, ROUND_GRAINS = 192 };

typedef struct {
    const nds_partials *partials;
    nds_sorted_writes sorted;
    int64_t chunk;
} partition;

/* Combines what the round holds of one cut of the chunk. */
static void write_cut(const partition *self, const nds_cell_block *block, int64_t cut,
                      int64_t cuts) {
    const nds_sorted_writes *sorted = &self->sorted;
    int64_t length = sorted->rounds * sorted->runs / cuts;
    int64_t first = cut * length - sorted->round * sorted->runs;
    nds_runs runs = {sorted, nds_max(first, 0), nds_min(first + length, sorted->runs)};
    if (runs.first < runs.end) {
        if (first >= 0) {
            nds_clear_block(block);
        }
        nds_combine_writes(block, nds_read_runs, &runs);
    }
}

static void write_block(const partition *self, int64_t at, char *scratch) {
    const nds_partials *partials = self->partials;
    const nds_sorted_writes *sorted = &self->sorted;
    if (nds_find_busy_block(partials->chunks, at)) {
        return;
    }
    int64_t first = at << sorted->shift;
    int64_t count = nds_min(INT64_C(1) << sorted->shift, sorted->slab->cells - first);
    nds_cell_block block = nds_block_in(scratch, sorted->slab, sorted->combiner, first, count);
    if (block.table && !partials->tables) {
        nds_write_block(&block, nds_read_runs, &(nds_runs){sorted, 0, sorted->runs});
    } else {
        block.table = nds_chunk_table(partials, self->chunk, first);
        write_cut(self, &block, 0, 1);
    }
}

/* The units are the cuts of the busy blocks, and then the blocks. */
static int64_t write_units(const void *context, nds_range units) {
    const partition *self = context;
    const nds_chunks *chunks = self->partials->chunks;
    const nds_busy_block *busy = chunks->busy;
    for (int64_t unit = units.first; unit < units.end; unit++) {
        if (unit >= chunks->all_cuts) {
            write_block(self, unit - chunks->all_cuts, units.scratch);
            continue;
        }
        while (unit >= busy->before + busy->cuts) {
            busy++;
        }
        nds_cell_block block =
            nds_cut_block(self->partials, busy, self->chunk, unit - busy->before, units.scratch);
        write_cut(self, &block, unit - busy->before, busy->cuts);
    }
    return NDS_NO_FAULT;
}

static nds_status write_round(const partition *self) {
    const nds_partials *partials = self->partials;
    const nds_slab *slab = partials->slab;
    NDS_TRY(nds_sort_round(&self->sorted));
    if (nds_atomic_load(&slab->job->bad_key)) {
        return NDS_OK;
    }
    int64_t units = partials->chunks->all_cuts + self->sorted.blocks;
    int64_t cost = nds_slab_cost(slab) / (partials->chunks->count * self->sorted.rounds * units);
    int64_t cells = partials->tables ? 0 : INT64_C(1) << self->sorted.shift;
    return nds_parallel_for_with_scratch(units, cost + 1,
                                         nds_block_scratch(slab->job, partials->combiner, cells),
                                         write_units, self);
}

/* Earlier rounds may have written the target, so a lack of memory must not stop the rest. One
 * thread can do that with the buffers that were set aside. */
static void write_rest_alone(const nds_sorted_writes *sorted, char *buffers) {
    const nds_slab *slab = sorted->slab;
    nds_cell_block block = nds_block_in(buffers, slab, sorted->combiner, 0, slab->cells);
    nds_range rest = nds_part_of(sorted->whole, sorted->round, sorted->rounds);
    rest.end = slab->writes;
    if (sorted->round == 0 && nds_may_start(slab)) {
        nds_clear_block(&block);
    }
    nds_combine_writes(&block, nds_scan_writes, &rest);
}

static nds_status write_rounds(partition *self) {
    const nds_partials *partials = self->partials;
    nds_sorted_writes *sorted = &self->sorted;
    for (self->chunk = 0; self->chunk < partials->chunks->count; self->chunk++) {
        sorted->whole = nds_writes_of(partials->chunks, sorted->slab, self->chunk);
        for (sorted->round = 0; sorted->round < sorted->rounds; sorted->round++) {
            if (!nds_atomic_load(&sorted->slab->job->bad_key)) {
                NDS_TRY(write_round(self));
            }
        }
    }
    return NDS_OK;
}

/* Blocks should fit the cache, and be enough for the team, but few blocks sort fastest. */
static int block_shift(const nds_slab *slab, int64_t cell_bytes, int team) {
    int64_t cells = nds_min(BLOCK_BYTES / cell_bytes, slab->cells / (BLOCKS_PER_THREAD * team));
    int shift = nds_highest_bit((uint64_t)nds_max(nds_max(cells, NDS_CACHE_LINE / cell_bytes), 1));
    return (int)nds_max(shift, nds_ceil_log2((uint64_t)slab->cells) - NDS_MOST_BLOCK_BITS);
}

/* The least power of two that cuts `count` into parts of at most `longest`. */
static int64_t parts_for(int64_t count, int64_t longest) {
    return INT64_C(1) << nds_ceil_log2((uint64_t)nds_ceil_div(count, longest));
}

/* Returns the most writes in a round. Each round goes through all the cells, so it may take twice
 * their memory. */
static int64_t plan_rounds(nds_sorted_writes *sorted, const nds_chunks *chunks, int team) {
    const nds_slab *slab = sorted->slab;
    int64_t cell_bytes = sorted->combiner->cell_bytes;
    int64_t length =
        nds_ceil_div(slab->writes / chunks->together, chunks->count) * chunks->together;
    int64_t bytes = nds_max(ROUND_GRAINS * nds_grain(),
                            2 * nds_min(slab->cells, INT64_MAX / 4 / cell_bytes) * cell_bytes);
    sorted->shift = chunks->busy_count ? chunks->shift : block_shift(slab, cell_bytes, team);
    sorted->blocks = ((slab->cells - 1) >> sorted->shift) + 1;
    sorted->rounds = parts_for(length, bytes / nds_sorted_bytes(sorted) + 1);
    length = nds_ceil_div(length, sorted->rounds);
    sorted->runs = nds_max(parts_for(length, nds_clamp(nds_grain() / 8, 64, NDS_LONGEST_RUN)),
                           chunks->most_cuts / sorted->rounds);
    return length;
}

nds_status nds_write_partitioned(nds_partials *partials, int team) {
    const nds_slab *slab = partials->slab;
    bool in_target = partials->combiner == &slab->job->in_target;
    partition self = {partials, {.slab = slab, .combiner = partials->combiner}, 0};
    nds_sorted_writes *sorted = &self.sorted;
    int64_t length = plan_rounds(sorted, partials->chunks, team);
    if (in_target && sorted->rounds > 1 && !nds_may_start(slab)) {
        return NDS_OK;
    }
    char *buffers = in_target ? nds_allocate(1, sizeof(nds_buffers)) : NULL;
    nds_status status = sorted->shift > 32 || (in_target && !buffers)
                            ? NDS_NO_MEMORY
                            : nds_allocate_sorted(sorted, length);
    if (status == NDS_OK && !in_target) {
        status =
            nds_allocate_partials(partials, partials->chunks->count * sorted->rounds > 1, false);
    }
    status = status == NDS_OK ? write_rounds(&self) : status;
    nds_free_sorted(sorted);
    if (status != NDS_OK && buffers) {
        write_rest_alone(sorted, buffers);
        status = NDS_OK;
    }
    nds_free(buffers);
    return nds_finish_partials(partials, status);
}
