/* A stable partition of the writes by block of cells. Each chunk of the writes is sorted by itself,
 * by a counting sort that stays in the cache. A block then reads its run of each chunk in turn. */
#include "combine/partition.h"

#include "array/items.h"
#include "combine/block.h"
#include "runtime/memory.h"
#include "runtime/parallel.h"
#include "simd/integers.h"

enum { LONGEST_CHUNK = 1 << 15, MOST_BLOCK_BITS = 10, BLOCKS_PER_THREAD = 8, RUNS_AHEAD = 3 };
enum { BLOCK_BYTES = 256 << 10, SORTING_COST = 24 };

/* The thread that sorts a chunk writes its part of the four arrays. After that they are only read.
 */
typedef struct {
    const nds_slab *slab;
    int shift; /* from a cell to its block */
    int64_t blocks;
    int64_t chunks;
    int64_t chunk_length;
    int64_t value_bytes; /* 0 unless the values are moved */
    uint16_t *starts;    /* [chunks][blocks + 1] */
    uint32_t *cells;     /* within their block */
    uint16_t *positions; /* within their chunk; NULL if nothing needs them */
    char *values;
} partition;

typedef struct {
    char staged[NDS_WIDEST_MOVED * NDS_BATCH];
    bool one_block[LONGEST_CHUNK / NDS_BATCH]; /* of each batch */
    /* Entry 0 is for the writes that are left out, and entry b + 1 for block b. */
    uint32_t next[(1 << MOST_BLOCK_BITS) + 1];
    int64_t cells[];
} sorter;

/* Where a batch of writes goes. The arrays start at its chunk. */
typedef struct {
    uint32_t *cells;
    uint16_t *positions;
    char *values;
} destination;

NDS_INLINE void move_write(destination to, int64_t at, uint32_t cell, int64_t position,
                           const char *value, int64_t bytes) {
    to.cells[at] = cell;
    if (to.positions) {
        to.positions[at] = (uint16_t)position;
    }
    if (bytes > 0) {
        nds_copy_item(to.values + at * bytes, value, bytes);
    }
}

NDS_INLINE void move_batch(const partition *self, sorter *state, destination to, int64_t first,
                           int64_t n, const char *values, int64_t bytes) {
    const int shift = self->shift;
    const int64_t mask = (INT64_C(1) << shift) - 1, *cells = state->cells + first;
    uint32_t *next = state->next + 1;
    if (state->one_block[first / NDS_BATCH]) {
        int64_t at = next[cells[0] >> shift];
        next[cells[0] >> shift] += (uint32_t)n;
        for (int64_t i = 0; i < n; i++) {
            move_write(to, at + i, (uint32_t)(cells[i] & mask), first + i, values, 0);
        }
        if (bytes > 0) {
            memcpy(to.values + at * bytes, values, (size_t)(n * bytes));
        }
        return;
    }
#pragma GCC unroll 4
    for (int64_t i = 0; i < n; i++) {
        int64_t cell = cells[i];
        move_write(to, next[cell >> shift]++, (uint32_t)(cell & mask), first + i,
                   values + i * bytes, bytes);
    }
}

/* Reads a chunk's cells, and counts those of each block. */
static bool count_chunk(const partition *self, sorter *state, destination to, int64_t start,
                        int64_t length) {
    const int shift = self->shift;
    uint32_t *counts = state->next + 1;
    memset(state->next, 0, (size_t)(self->blocks + 1) * sizeof *counts);
    for (int64_t first = 0; first < length; first += NDS_BATCH) {
        int64_t n = nds_min(NDS_BATCH, length - first), *cells = state->cells + first;
        if (!nds_read_cells(self->slab, start + first, n, cells)) {
            return false;
        }
        /* The moves that follow jump about, so their memory is fetched now, in order. */
        nds_prefetch_span((const char *)to.cells, 4 * first, 4 * n);
        nds_prefetch_span(to.values, first * self->value_bytes, n * self->value_bytes);
        nds_prefetch_span((const char *)to.positions, 2 * first, to.positions ? 2 * n : 0);
        bool one_block = (cells[0] ^ cells[n - 1]) >> shift == 0 &&
                         NDS_SIMD(combine)->differing_bits(cells, n) >> shift == 0;
        state->one_block[first / NDS_BATCH] = one_block;
        if (one_block) {
            counts[cells[0] >> shift] += (uint32_t)n;
            continue;
        }
#pragma GCC unroll 4
        for (int64_t i = 0; i < n; i++) {
            counts[cells[i] >> shift]++;
        }
    }
    return true;
}

static void sort_chunk(const partition *self, sorter *state, int64_t chunk) {
    const nds_slab *slab = self->slab;
    int64_t start = chunk * self->chunk_length, columns = slab->job->columns;
    int64_t length = nds_min(self->chunk_length, slab->writes - start);
    destination to = {self->cells + start, self->positions ? self->positions + start : NULL,
                      self->values + start * self->value_bytes};
    if (!count_chunk(self, state, to, start, length)) {
        return;
    }
    uint16_t *starts = self->starts + chunk * (self->blocks + 1);
    for (uint32_t entry = 0, total = 0; entry <= self->blocks; entry++) {
        uint32_t count = state->next[entry];
        state->next[entry] = total;
        starts[entry] = (uint16_t)(total += count);
    }
    for (int64_t first = 0; first < length; first += NDS_BATCH) {
        int64_t n = nds_min(NDS_BATCH, length - first);
        if (self->value_bytes == 0) {
            move_batch(self, state, to, first, n, state->staged, 0);
            continue;
        }
        const char *values =
            nds_view_read(&slab->values, (start + first) * columns, n * columns, state->staged);
        NDS_BY_WIDTH(self->value_bytes, move_batch, self, state, to, first, n, values)
    }
}

static int64_t sort_chunks(const void *context, nds_range chunks) {
    for (int64_t chunk = chunks.first; chunk < chunks.end; chunk++) {
        sort_chunk(context, (sorter *)(void *)chunks.scratch, chunk);
    }
    return NDS_NO_FAULT;
}

static nds_range run_of(const partition *self, int64_t chunk, int64_t block) {
    const uint16_t *starts = self->starts + chunk * (self->blocks + 1) + block;
    int64_t start = chunk * self->chunk_length;
    return (nds_range){start + starts[0], start + starts[1], NULL};
}

static void prefetch_run(const partition *self, int64_t chunk, int64_t block) {
    NDS_PREFETCH(self->starts + nds_min(chunk + 8, self->chunks - 1) * (self->blocks + 1) + block);
    nds_range run = run_of(self, chunk, block);
    int64_t n = nds_min(run.end - run.first, NDS_BATCH / 4), bytes = self->value_bytes;
    if (n > 0) {
        nds_prefetch_span((const char *)self->cells, 4 * run.first, 4 * n + NDS_CACHE_LINE - 4);
        nds_prefetch_span(self->values, run.first * bytes, bytes ? n * bytes + NDS_CACHE_LINE : 0);
        nds_prefetch_span((const char *)self->positions, 2 * run.first,
                          self->positions ? 2 * n + NDS_CACHE_LINE : 0);
    }
}

/* The source of a block's batches. Runs may be short, so they are joined. */
static void read_runs(const void *context, const nds_cell_block *block, nds_visitor visit) {
    const partition *self = context;
    nds_buffers *buffers = block->buffers;
    int64_t own = block->first >> self->shift, bytes = self->value_bytes;
    nds_batch batch = {.cells = buffers->cells,
                       .values = bytes ? buffers->moved : NULL,
                       .positions = self->positions ? buffers->positions : NULL};
    for (int64_t chunk = 0; chunk < self->chunks; chunk++) {
        if (chunk + RUNS_AHEAD < self->chunks) {
            prefetch_run(self, chunk + RUNS_AHEAD, own);
        }
        for (nds_range run = run_of(self, chunk, own); run.first < run.end;) {
            int64_t n = nds_min(run.end - run.first, NDS_BATCH - batch.n);
            NDS_SIMD(integers)->widen(batch.cells + batch.n,
                                      (const char *)(self->cells + run.first), n, false, 4);
            memcpy(buffers->moved + batch.n * bytes, self->values + run.first * bytes,
                   (size_t)(n * bytes));
            for (int64_t i = 0, start = chunk * self->chunk_length; self->positions && i < n; i++) {
                batch.positions[batch.n + i] = start + self->positions[run.first + i];
            }
            run.first += n;
            batch.n += n;
            if (batch.n == NDS_BATCH) {
                visit(block, &batch);
                batch.n = 0;
            }
        }
    }
    if (batch.n > 0) {
        visit(block, &batch);
    }
}

static int64_t write_blocks(const void *context, nds_range blocks) {
    const partition *self = context;
    const nds_slab *slab = self->slab;
    char *table = slab->job->in_target.width ? NULL : blocks.scratch + sizeof(nds_buffers);
    for (int64_t at = blocks.first; at < blocks.end; at++) {
        int64_t first = at << self->shift;
        int64_t count = nds_min(INT64_C(1) << self->shift, slab->cells - first);
        nds_cell_block block = nds_block_of(slab, blocks.scratch, first, count, table);
        nds_write_block(&block, read_runs, self);
    }
    return NDS_NO_FAULT;
}

/* Blocks should fit the cache, and be enough for the team, but few blocks sort fastest. */
static int block_shift(const nds_slab *slab, int64_t cell_bytes, int team) {
    int64_t cells = nds_min(BLOCK_BYTES / cell_bytes, slab->cells / (BLOCKS_PER_THREAD * team));
    int shift = nds_highest_bit((uint64_t)nds_max(nds_max(cells, NDS_CACHE_LINE / cell_bytes), 1));
    return (int)nds_max(shift, nds_ceil_log2((uint64_t)slab->cells) - MOST_BLOCK_BITS);
}

static nds_status sort_and_write(const partition *self, int64_t cell_bytes) {
    const nds_slab *slab = self->slab;
    nds_job *job = slab->job;
    NDS_TRY(nds_parallel_for_with_scratch(
        self->chunks, self->chunk_length * (SORTING_COST + self->value_bytes),
        (int64_t)sizeof(sorter) + 8 * self->chunk_length, sort_chunks, self));
    if (nds_atomic_load(&job->bad_key)) {
        return NDS_OK;
    }
    int64_t block_bytes = cell_bytes << self->shift;
    return nds_parallel_for_with_scratch(self->blocks, nds_slab_cost(slab) / self->blocks + 1,
                                         (int64_t)sizeof(nds_buffers) +
                                             (job->in_target.width ? 0 : block_bytes),
                                         write_blocks, self);
}

nds_status nds_write_partitioned(const nds_slab *slab, int team) {
    const nds_job *job = slab->job;
    const nds_combiner *combiner = job->in_target.width ? &job->in_target : &job->in_table;
    int64_t cell_bytes =
        job->in_target.width ? job->columns * job->target_width : nds_table_bytes(job, 1);
    partition self = {.slab = slab, .shift = block_shift(slab, cell_bytes, team)};
    self.blocks = ((slab->cells - 1) >> self.shift) + 1;
    self.chunk_length = nds_clamp(nds_min(nds_grain() / 8, slab->writes), 64, LONGEST_CHUNK);
    self.chunks = nds_ceil_div(slab->writes, self.chunk_length);
    self.value_bytes = nds_moves_values(job, combiner) ? nds_row_bytes(job) : 0;
    bool positions = nds_needs_positions(job, combiner);
    /* One allocation holds the cells, the positions and the values. */
    self.cells =
        self.shift <= 32 ? nds_allocate(slab->writes, 4 + 2 * positions + self.value_bytes) : NULL;
    self.starts = nds_allocate(self.chunks, (self.blocks + 1) * 2);
    nds_status status = NDS_NO_MEMORY;
    if (self.cells && self.starts) {
        self.positions = positions ? (uint16_t *)(self.cells + slab->writes) : NULL;
        self.values = (char *)self.cells + slab->writes * (4 + 2 * positions);
        status = sort_and_write(&self, cell_bytes);
    }
    nds_free(self.starts);
    nds_free(self.cells);
    return status;
}
