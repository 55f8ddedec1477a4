#include "combine/sorted_writes.h"

#include "array/items.h"
#include "combine/chunks.h"
#include "runtime/memory.h"
#include "runtime/parallel.h"
#include "simd/integers.h"

enum { RUNS_AHEAD = 3, SORTING_COST = 24, BATCHES = NDS_LONGEST_RUN / NDS_BATCH };

/* The lowest and the highest block that some writes name. */
typedef struct {
    int16_t low, high;
} block_span;

struct nds_run_outline {
    int64_t first; /* write */
    int64_t length;
    bool moved;
    block_span all, batches[BATCHES];
};

typedef struct {
    char staged[NDS_WIDEST_MOVED * NDS_BATCH];
    uint16_t places[NDS_BATCH];
    /* Entry 0 is for the writes that are left out, and entry b + 1 for block b. */
    uint32_t next[(1 << NDS_MOST_BLOCK_BITS) + 1];
    int64_t cells[];
} sorter;

static int64_t moved_bytes(const nds_combiner *combiner, int operand) {
    return combiner->moves_rows ? combiner->row_bytes[operand] : 0;
}

int64_t nds_sorted_bytes(const nds_combiner *combiner) {
    int64_t bytes = 4 + 2 * combiner->needs_positions;
    for (int k = 0; k < NDS_OPERANDS; k++) {
        bytes += moved_bytes(combiner, k);
    }
    return bytes;
}

nds_status nds_allocate_sorted(nds_sorted_writes *self, int64_t writes) {
    /* One allocation holds the cells, the positions and the rows. */
    self->cells = nds_allocate(writes, nds_sorted_bytes(self->combiner));
    self->starts = nds_allocate(self->runs, (self->blocks + 1) * 2);
    self->outlines = nds_allocate(self->runs, sizeof *self->outlines);
    if (!self->cells || !self->starts || !self->outlines) {
        return NDS_NO_MEMORY;
    }
    char *rest = (char *)(self->cells + writes);
    if (self->combiner->needs_positions) {
        self->positions = (uint16_t *)(void *)rest;
        rest += 2 * writes;
    }
    for (int k = 0; k < NDS_OPERANDS; k++) {
        self->rows[k] = moved_bytes(self->combiner, k) ? rest : NULL;
        rest += writes * moved_bytes(self->combiner, k);
    }
    return NDS_OK;
}

void nds_free_sorted(nds_sorted_writes *self) {
    nds_free(self->outlines);
    nds_free(self->starts);
    nds_free(self->cells);
}

/* Fetches the places of `n` sorted writes. */
NDS_INLINE void prefetch_places(const nds_sorted_writes *self, int64_t first, int64_t n) {
    nds_prefetch_span((const char *)self->cells, 4 * first, 4 * n);
    nds_prefetch_span((const char *)self->positions, 2 * first, self->positions ? 2 * n : 0);
    for (int k = 0; k < NDS_OPERANDS; k++) {
        int64_t bytes = moved_bytes(self->combiner, k);
        nds_prefetch_span(self->rows[k], first * bytes, n * bytes);
    }
}

/* ---- Sorting ---- */

/* Reads a run's cells. It is worth moving unless few blocks would have to scan each batch. */
static bool outline_run(const nds_sorted_writes *self, sorter *state, nds_run_outline *run) {
    enum { SCANS_PER_BATCH = 2 };
    int64_t excess = 0;
    run->all = (block_span){INT16_MAX, -1};
    for (int64_t first = 0; first < run->length; first += NDS_BATCH) {
        int64_t n = nds_min(NDS_BATCH, run->length - first), *cells = state->cells + first, ends[2];
        if (!nds_read_cells(self->slab, run->first + first, n, cells)) {
            return false;
        }
        NDS_SIMD(combine)->find_ends(ends, cells, n);
        block_span *span = &run->batches[first / NDS_BATCH];
        *span = (block_span){(int16_t)nds_min(ends[0] >> self->shift, INT16_MAX),
                             (int16_t)(ends[1] >> self->shift)};
        run->all = (block_span){(int16_t)nds_min(run->all.low, span->low),
                                (int16_t)nds_max(run->all.high, span->high)};
        excess += nds_max(span->high - span->low + 1, 0) - SCANS_PER_BATCH;
    }
    run->moved = excess > 0;
    return true;
}

/* Leaves the start of each block's writes in `next`, and in the run's `starts`. */
static void count_blocks(const nds_sorted_writes *self, sorter *state, int64_t run, int64_t place) {
    enum { STEP = 128 };
    const int shift = self->shift;
    int64_t length = self->outlines[run].length;
    uint32_t *counts = state->next + 1;
    memset(state->next, 0, (size_t)(self->blocks + 1) * sizeof *counts);
    for (int64_t first = 0; first < length; first += STEP) {
        int64_t end = nds_min(first + STEP, length);
        /* The moves that follow jump about, so their memory is fetched now, in order. */
        prefetch_places(self, place + first, end - first);
#pragma GCC unroll 4
        for (int64_t i = first; i < end; i++) {
            counts[state->cells[i] >> shift]++;
        }
    }
    uint16_t *starts = self->starts + run * (self->blocks + 1);
    for (uint32_t entry = 0, total = 0; entry <= self->blocks; entry++) {
        uint32_t count = state->next[entry];
        state->next[entry] = total;
        starts[entry] = (uint16_t)(total += count);
    }
}

/* Moves a batch's cells and positions, and notes where each went. */
static void move_cells(const nds_sorted_writes *self, sorter *state, int64_t place, int64_t first,
                       int64_t n) {
    const int shift = self->shift;
    const int64_t mask = (INT64_C(1) << shift) - 1, *cells = state->cells + first;
    uint32_t *next = state->next + 1, *to = self->cells + place;
#pragma GCC unroll 4
    for (int64_t i = 0; i < n; i++) {
        int64_t cell = cells[i];
        uint32_t at = next[cell >> shift]++;
        to[at] = (uint32_t)(cell & mask);
        state->places[i] = (uint16_t)at;
    }
    uint16_t *positions = self->positions ? self->positions + place : NULL;
    for (int64_t i = 0; positions && i < n; i++) {
        positions[state->places[i]] = (uint16_t)(first + i);
    }
}

NDS_INLINE void move_rows(char *to, const uint16_t *places, const char *rows, int64_t n,
                          int64_t bytes) {
#pragma GCC unroll 4
    for (int64_t i = 0; i < n; i++) {
        nds_copy_item(to + places[i] * bytes, rows + i * bytes, bytes);
    }
}

static void sort_run(const nds_sorted_writes *self, sorter *state, int64_t run) {
    nds_range writes =
        nds_part_of(self->whole, self->round * self->runs + run, self->rounds * self->runs);
    int64_t place = writes.first - nds_part_of(self->whole, self->round, self->rounds).first;
    nds_run_outline *outline = &self->outlines[run];
    outline->first = writes.first;
    outline->length = writes.end - writes.first;
    if (!outline_run(self, state, outline) || !outline->moved) {
        return;
    }
    count_blocks(self, state, run, place);
    for (int64_t first = 0; first < outline->length; first += NDS_BATCH) {
        int64_t n = nds_min(NDS_BATCH, outline->length - first);
        move_cells(self, state, place, first, n);
        for (int k = 0; k < NDS_OPERANDS; k++) {
            if (self->rows[k]) {
                int64_t columns = nds_columns_of(self->slab->job, k);
                int64_t bytes = self->combiner->row_bytes[k];
                const char *rows =
                    nds_view_read(&self->slab->operands[k], (writes.first + first) * columns,
                                  n * columns, state->staged);
                NDS_BY_WIDTH(bytes, move_rows, self->rows[k] + place * bytes, state->places, rows,
                             n)
            }
        }
    }
}

static int64_t sort_runs(const void *context, nds_range runs) {
    for (int64_t run = runs.first; run < runs.end; run++) {
        sort_run(context, (sorter *)(void *)runs.scratch, run);
    }
    return NDS_NO_FAULT;
}

nds_status nds_sort_round(const nds_sorted_writes *self) {
    int64_t length = nds_ceil_div(self->whole.end - self->whole.first, self->rounds * self->runs);
    return nds_parallel_for_with_scratch(
        self->runs, 1 + length * (SORTING_COST + nds_sorted_bytes(self->combiner)),
        (int64_t)sizeof(sorter) + 8 * length, sort_runs, self);
}

/* ---- Reading ---- */

/* Where a block's writes of a moved run are. */
static nds_range places_of(const nds_sorted_writes *self, int64_t run, int64_t block) {
    const uint16_t *starts = self->starts + run * (self->blocks + 1) + block;
    int64_t place = self->outlines[run].first - self->outlines->first;
    return (nds_range){place + starts[0], place + starts[1], NULL};
}

static void prefetch_run(const nds_sorted_writes *self, int64_t run, int64_t block) {
    NDS_PREFETCH(self->starts + nds_min(run + 8, self->runs - 1) * (self->blocks + 1) + block);
    if (self->outlines[run].moved) {
        nds_range places = places_of(self, run, block);
        int64_t n = nds_min(places.end - places.first, NDS_BATCH / 4);
        prefetch_places(self, places.first, n ? n + NDS_CACHE_LINE / 4 : 0);
    }
}

static bool spans(block_span span, int64_t block) {
    return span.low <= block && block <= span.high;
}

static void scan_run(const nds_run_outline *run, int64_t own, const nds_cell_block *block,
                     nds_visitor visit) {
    for (int64_t first = 0; first < run->length; first += NDS_BATCH) {
        if (spans(run->batches[first / NDS_BATCH], own)) {
            int64_t end = nds_min(first + NDS_BATCH, run->length);
            nds_scan_writes(&(nds_range){run->first + first, run->first + end, NULL}, block, visit);
        }
    }
}

static void append(const nds_sorted_writes *self, const nds_cell_block *block, nds_batch *batch,
                   int64_t run, int64_t place, int64_t n) {
    NDS_SIMD(integers)->widen(batch->cells + batch->n, (const char *)(self->cells + place), n,
                              false, 4);
    for (int k = 0; k < NDS_OPERANDS; k++) {
        if (self->rows[k]) {
            int64_t bytes = self->combiner->row_bytes[k];
            memcpy(nds_moved_rows(block, k) + batch->n * bytes, self->rows[k] + place * bytes,
                   (size_t)(n * bytes));
        }
    }
    for (int64_t i = 0, first = self->outlines[run].first; self->positions && i < n; i++) {
        batch->positions[batch->n + i] = first + self->positions[place + i];
    }
    batch->n += n;
}

static void pass_on(const nds_cell_block *block, nds_batch *batch, nds_visitor visit) {
    if (batch->n > 0) {
        visit(block, batch);
        batch->n = 0;
    }
}

/* A block's part of a run may be short, so several are joined in one batch. */
void nds_read_runs(const void *context, const nds_cell_block *block, nds_visitor visit) {
    const nds_runs *runs = context;
    const nds_sorted_writes *self = runs->sorted;
    int64_t own = block->first >> self->shift;
    nds_batch batch = {.cells = block->buffers->cells,
                       .moved = self->combiner->moves_rows,
                       .positions = self->positions ? block->buffers->positions : NULL};
    for (int64_t run = runs->first; run < runs->end; run++) {
        if (!spans(self->outlines[run].all, own)) {
            continue;
        }
        if (!self->outlines[run].moved) {
            pass_on(block, &batch, visit);
            scan_run(&self->outlines[run], own, block, visit);
            continue;
        }
        if (run + RUNS_AHEAD < runs->end) {
            prefetch_run(self, run + RUNS_AHEAD, own);
        }
        for (nds_range places = places_of(self, run, own); places.first < places.end;) {
            int64_t n = nds_min(places.end - places.first, NDS_BATCH - batch.n);
            append(self, block, &batch, run, places.first, n);
            places.first += n;
            if (batch.n == NDS_BATCH) {
                pass_on(block, &batch, visit);
            }
        }
    }
    pass_on(block, &batch, visit);
}
