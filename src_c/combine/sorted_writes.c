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

/* A run is moved as so many streams in turn. Each has its own counts, so that the writes to a busy
 * block need not each wait for the count before. */
enum { STREAMS = 4, STEP = 128 };

/* The next writes of each stream, side by side so that one index serves for them all. */
typedef struct {
    uint16_t entries[STREAMS][STEP];
    char within[STREAMS][4 * STEP];
    char rows[STREAMS][NDS_WIDEST_MOVED * STEP];
} stage;

typedef struct {
    int64_t cells[NDS_BATCH];
    stage staged;
    /* Entry 0 is for the writes that are left out, and entry b + 1 for block b. */
    uint32_t next[STREAMS][(1 << NDS_MOST_BLOCK_BITS) + 1];
    uint16_t entries[NDS_LONGEST_RUN];
    char within[4 * NDS_LONGEST_RUN];
    uint16_t positions[NDS_LONGEST_RUN]; /* if only the moving of more rows needs them */
} sorter;

static int64_t moved_bytes(const nds_combiner *combiner, int operand) {
    return combiner->moves_rows ? combiner->row_bytes[operand] : 0;
}

/* The widest row that may follow by position. */
static int64_t later_bytes(const nds_combiner *combiner) {
    return nds_max(moved_bytes(combiner, NDS_WEIGHTS), moved_bytes(combiner, NDS_VALID));
}

static int64_t cell_width(const nds_sorted_writes *self) {
    return self->shift <= 16 ? 2 : 4;
}

int64_t nds_sorted_bytes(const nds_sorted_writes *self) {
    int64_t bytes = cell_width(self) + 2 * self->combiner->needs_positions;
    for (int k = 0; k < NDS_OPERANDS; k++) {
        bytes += moved_bytes(self->combiner, k);
    }
    return bytes;
}

nds_status nds_allocate_sorted(nds_sorted_writes *self, int64_t writes) {
    /* One allocation holds the cells, the positions and the rows. */
    self->cells = nds_allocate(writes, nds_sorted_bytes(self));
    self->starts = nds_allocate(self->runs, (self->blocks + 1) * 2);
    self->outlines = nds_allocate(self->runs, sizeof *self->outlines);
    if (!self->cells || !self->starts || !self->outlines) {
        return NDS_NO_MEMORY;
    }
    char *rest = self->cells + writes * cell_width(self);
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

/* Lists the places of `n` sorted writes. */
static void list_places(nds_ahead *ahead, const nds_sorted_writes *self, int64_t first, int64_t n) {
    nds_restart_ahead(ahead, n);
    nds_add_stream(ahead, self->cells, first, cell_width(self));
    if (self->positions) {
        nds_add_stream(ahead, self->positions, first, 2);
    }
    for (int k = 0; k < NDS_OPERANDS; k++) {
        if (self->rows[k]) {
            nds_add_stream(ahead, self->rows[k], first, self->combiner->row_bytes[k]);
        }
    }
}

/* ---- Sorting ---- */

/* Reads a run's cells. It is worth moving unless few blocks would have to scan each batch. */
static bool outline_run(const nds_sorted_writes *self, sorter *state, nds_run_outline *run) {
    enum { SCANS_PER_BATCH = 2 };
    int64_t excess = 0;
    run->all = (block_span){INT16_MAX, -1};
    for (int64_t first = 0; first < run->length; first += NDS_BATCH) {
        int64_t n = nds_min(NDS_BATCH, run->length - first), *cells = state->cells, ends[2];
        if (!nds_read_cells(self->slab, run->first + first, n, cells)) {
            return false;
        }
        NDS_SIMD(cells)->split_cells(state->entries + first,
                                     state->within + first * cell_width(self), cells, n,
                                     self->shift, cell_width(self));
        if (excess > SCANS_PER_BATCH * BATCHES) { /* the rest cannot make up for that */
            run->all = (block_span){0, INT16_MAX};
            continue;
        }
        NDS_SIMD(cells)->find_ends(ends, cells, n);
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

/* A moved run. Its streams have one length, but the last also gets what is left over. */
typedef struct {
    const nds_sorted_writes *sorted;
    sorter *state;
    int64_t first; /* write */
    int64_t length, stream_length;
    int64_t place;
    uint16_t *positions; /* NULL, or where they go */
} moving_run;

/* Leaves where each stream's writes to each block start in `next`, and the blocks' in `starts`. */
static void count_blocks(const moving_run *run, uint16_t *starts) {
    const nds_sorted_writes *sorted = run->sorted;
    sorter *state = run->state;
    const int64_t length = run->stream_length;
    for (int k = 0; k < STREAMS; k++) {
        memset(state->next[k], 0, (size_t)(sorted->blocks + 1) * sizeof **state->next);
    }
    /* The moves that follow jump about, so their memory is fetched now, in order. */
    nds_ahead ahead = {0};
    list_places(&ahead, sorted, run->place, run->length);
    for (int64_t first = 0; first < length; first += NDS_FETCH_EVERY / STREAMS) {
        int64_t end = nds_min(first + NDS_FETCH_EVERY / STREAMS, length);
        nds_fetch_some(&ahead);
        for (int64_t i = first; i < end; i++) {
#pragma GCC unroll 4
            for (int k = 0; k < STREAMS; k++) {
                state->next[k][state->entries[k * length + i]]++;
            }
        }
    }
    for (int64_t i = STREAMS * length; i < run->length; i++) {
        state->next[STREAMS - 1][state->entries[i]]++;
    }
    for (uint32_t entry = 0, total = 0; entry <= sorted->blocks; entry++) {
        for (int k = 0; k < STREAMS; k++) {
            uint32_t count = state->next[k][entry];
            state->next[k][entry] = total;
            total += count;
        }
        starts[entry] = (uint16_t)total;
    }
}

NDS_INLINE void move_staged(const moving_run *run, char *rows, uint16_t *positions, int64_t first,
                            int64_t n, int stream, int64_t width, int64_t bytes) {
    sorter *state = run->state;
    const int64_t length = run->stream_length;
    char *cells = run->sorted->cells + run->place * width;
    for (int64_t i = 0; i < n; i++) {
#pragma GCC unroll 4
        for (int k = stream; k < STREAMS; k++) {
            uint32_t at = state->next[k][state->staged.entries[k][i]]++;
            memcpy(cells + at * width, state->staged.within[k] + i * width, (size_t)width);
            if (positions) {
                positions[at] = (uint16_t)(k * length + first + i);
            }
            if (bytes) {
                nds_copy_item(rows + at * bytes, state->staged.rows[k] + i * bytes, bytes);
            }
        }
    }
}

/* Moves writes [first, first + n) of each stream from `stream` on, with one operand's rows. */
NDS_INLINE void move_streams(const moving_run *run, int operand, int64_t first, int64_t n,
                             int stream, int64_t bytes) {
    sorter *state = run->state;
    const int64_t width = cell_width(run->sorted);
    const nds_view *view = &run->sorted->slab->operands[operand];
    char *rows = bytes ? run->sorted->rows[operand] + run->place * bytes : NULL;
    for (int k = stream; k < STREAMS; k++) {
        int64_t position = k * run->stream_length + first;
        char *staged = state->staged.rows[k];
        memcpy(state->staged.entries[k], state->entries + position, (size_t)n * 2);
        memcpy(state->staged.within[k], state->within + position * width, (size_t)(n * width));
        if (bytes) {
            memmove(staged,
                    nds_read_rows(run->sorted->slab, operand, run->first + position, n, staged),
                    (size_t)(n * bytes));
        }
        if (bytes && view->contiguous) {
            nds_prefetch_span(view->data, (run->first + position + 2 * n) * bytes, n * bytes);
        }
    }
    if (width == 4) {
        move_staged(run, rows, run->positions, first, n, stream, 4, bytes);
    } else if (run->positions) {
        move_staged(run, rows, run->positions, first, n, stream, 2, bytes);
    } else {
        move_staged(run, rows, NULL, first, n, stream, 2, bytes);
    }
}

NDS_INLINE void move_writes(const moving_run *run, int operand, int64_t bytes) {
    const int64_t length = run->stream_length;
    for (int64_t first = 0; first < length; first += STEP) {
        move_streams(run, operand, first, nds_min(STEP, length - first), 0, bytes);
    }
    if (run->length > STREAMS * length) {
        move_streams(run, operand, length, run->length - STREAMS * length, STREAMS - 1, bytes);
    }
}

NDS_INLINE void gather_rows(char *to, const char *rows, const uint16_t *positions, int64_t n,
                            int64_t bytes) {
#pragma GCC unroll 4
    for (int64_t i = 0; i < n; i++) {
        nds_copy_item(to + i * bytes, rows + positions[i] * bytes, bytes);
    }
}

/* The rows of the first operand go along with the cells, and the others follow by position. */
static void move_run(moving_run run, char *spare) {
    const nds_sorted_writes *sorted = run.sorted;
    int first = 0;
    while (first < NDS_OPERANDS - 1 && !sorted->rows[first]) {
        first++;
    }
    run.positions = sorted->positions               ? sorted->positions + run.place
                    : later_bytes(sorted->combiner) ? run.state->positions
                                                    : NULL;
    if (!sorted->rows[first]) {
        move_writes(&run, first, 0);
        return;
    }
    NDS_BY_WIDTH(sorted->combiner->row_bytes[first], move_writes, &run, first)
    for (int k = first + 1; k < NDS_OPERANDS; k++) {
        if (sorted->rows[k]) {
            int64_t bytes = sorted->combiner->row_bytes[k];
            const char *rows = nds_read_rows(sorted->slab, k, run.first, run.length, spare);
            NDS_BY_WIDTH(bytes, gather_rows, sorted->rows[k] + run.place * bytes, rows,
                         run.positions, run.length)
        }
    }
}

static void sort_run(const nds_sorted_writes *self, sorter *state, int64_t run) {
    nds_range writes =
        nds_part_of(self->whole, self->round * self->runs + run, self->rounds * self->runs);
    int64_t place = writes.first - nds_part_of(self->whole, self->round, self->rounds).first;
    nds_run_outline *outline = &self->outlines[run];
    outline->first = writes.first;
    outline->length = writes.end - writes.first;
    if (outline_run(self, state, outline) && outline->moved) {
        moving_run moving = {self,  state, writes.first, outline->length, outline->length / STREAMS,
                             place, NULL};
        count_blocks(&moving, self->starts + run * (self->blocks + 1));
        move_run(moving, (char *)(state + 1));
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
        self->runs, 1 + length * (SORTING_COST + nds_sorted_bytes(self)),
        (int64_t)sizeof(sorter) + later_bytes(self->combiner) * length, sort_runs, self);
}

/* ---- Reading ---- */

/* Where a block's writes of a moved run are. */
static nds_range places_of(const nds_sorted_writes *self, int64_t run, int64_t block) {
    const uint16_t *starts = self->starts + run * (self->blocks + 1) + block;
    int64_t place = self->outlines[run].first - self->outlines->first;
    return (nds_range){place + starts[0], place + starts[1], NULL};
}

/* Lists the writes that come after the next `n` of `places`. */
static void list_later_places(nds_ahead *ahead, const nds_runs *runs, int64_t run, int64_t block,
                              nds_range places, int64_t n) {
    const nds_sorted_writes *self = runs->sorted;
    places.first += n;
    if (places.first == places.end) {
        run += n < NDS_BATCH / 4 ? RUNS_AHEAD : 1;
        NDS_PREFETCH(self->starts + nds_min(run + 8, self->runs - 1) * (self->blocks + 1) + block);
        places =
            run < runs->end && self->outlines[run].moved ? places_of(self, run, block) : places;
    }
    n = nds_min(places.end - places.first, NDS_BATCH);
    list_places(ahead, self, places.first, n ? n + NDS_CACHE_LINE / 2 : 0);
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

/* With `whole`, these are all of the batch, and their rows can stay where they are. */
static void append(const nds_sorted_writes *self, const nds_cell_block *block, nds_batch *batch,
                   int64_t run, int64_t place, int64_t n, bool whole) {
    NDS_SIMD(integers)->widen(batch->cells + batch->n, self->cells + place * cell_width(self), n,
                              false, cell_width(self));
    for (int k = 0; k < NDS_OPERANDS; k++) {
        int64_t bytes = self->combiner->row_bytes[k];
        if (self->rows[k] && whole) {
            batch->rows[k] = self->rows[k] + place * bytes;
        } else if (self->rows[k]) {
            char *moved = nds_moved_rows(block, k);
            memcpy(moved + batch->n * bytes, self->rows[k] + place * bytes, (size_t)(n * bytes));
            batch->rows[k] = moved;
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
    nds_ahead ahead = {0};
    nds_batch batch = {.ahead = &ahead,
                       .cells = block->buffers->cells,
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
        for (nds_range places = places_of(self, run, own); places.first < places.end;) {
            int64_t n = nds_min(places.end - places.first, NDS_BATCH);
            bool whole = n >= NDS_BATCH / 4;
            if (whole || batch.n + n > NDS_BATCH) {
                pass_on(block, &batch, visit);
            }
            list_later_places(&ahead, runs, run, own, places, n);
            append(self, block, &batch, run, places.first, n, whole);
            places.first += n;
            if (whole) {
                pass_on(block, &batch, visit);
            }
        }
    }
    pass_on(block, &batch, visit);
}
