#include "shuffle/label_sort.h"

#include "array/items.h"
#include "runtime/memory.h"
#include "runtime/parallel.h"
#include "runtime/touch.h"
#include "shuffle/cells.h"
#include "shuffle/fisher_yates.h"
#include "shuffle/parts.h"

enum { LABEL_BATCH = 2 * NDS_DRAW_WORDS };
enum { ALL_TRAYS_BYTES = 2 << 20, SMALLEST_TRAY = 128, LARGEST_TRAY = 512, SPARE_TRAYS = 32 };

/* In place, trays and heads take at most this share of the lane, beyond ALL_TRAYS_BYTES for each
 * chunk. The `sources` of the smallest cells take as much again. */
enum { SHARE_OF_LANE = 16, IN_PLACE_TRAY = 1024 };

typedef struct {
    const nds_label_sort *sort;
    int64_t origin;
    nds_grid sorted;
    nds_grid src;
} sort_job;

static int64_t chunk_start(const nds_label_sort *sort, int64_t chunk) {
    return chunk < sort->chunks ? sort->n * chunk / sort->chunks & -sort->cell : sort->n;
}

/* Draws the labels from `position` on, and returns how many. They are drawn twice, to count and to
 * deal: that is cheaper than storing them. */
static int64_t read_labels(const sort_job *job, int64_t position, int64_t end, uint16_t *labels) {
    int64_t address = job->origin + position;
    int64_t n = nds_min(LABEL_BATCH - address % LABEL_BATCH, end - position);
    nds_labels(job->sort->stream, address, n, nds_label_bits(job->sort->n), labels);
    return n;
}

static int64_t count_labels(const void *context, nds_range chunks) {
    const sort_job *job = context;
    const nds_label_sort *sort = job->sort;
    uint16_t labels[LABEL_BATCH];
    for (int64_t chunk = chunks.first; chunk < chunks.end; chunk++) {
        int64_t *counts = sort->cursors + chunk * sort->pitch, end = chunk_start(sort, chunk + 1);
        memset(counts, 0, (size_t)sort->labels * sizeof *counts);
        for (int64_t position = chunk_start(sort, chunk), n; position < end; position += n) {
            n = read_labels(job, position, end, labels);
#pragma GCC unroll 4
            for (int64_t i = 0; i < n; i++) {
                counts[labels[i]]++;
            }
        }
    }
    return NDS_NO_FAULT;
}

/* Turns counts into the position where each chunk's items of each label start. */
static void place_chunks(const nds_label_sort *sort) {
    int64_t position = 0;
    for (int64_t label = 0; label < sort->labels; label++) {
        for (int64_t chunk = 0; chunk < sort->chunks; chunk++) {
            int64_t *cursor = sort->cursors + chunk * sort->pitch + label;
            int64_t count = *cursor;
            *cursor = position;
            position += count;
        }
    }
}

/* One chunk at work. */
typedef struct {
    const sort_job *job;
    int64_t first_tray;
    int64_t parked;
} dealer;

static void empty_tray(dealer *self, int64_t label) {
    const nds_label_sort *sort = self->job->sort;
    int64_t tray = self->first_tray + label, cell = sort->cell, width = sort->width;
    int64_t position = sort->cursors[tray], skipped = position & (cell - 1);
    int64_t n = sort->slots[tray] - label * cell - skipped;
    int64_t offset = (tray * cell + skipped) * width;
    if (!sort->heads) {
        char *to = self->job->sorted.data + position * width;
        memcpy(to, sort->trays + offset, (size_t)(n * width));
        nds_prefetch_span(to, n * width, n * width); /* for the next trayful */
    } else if (n == cell) {
        nds_copy_grid(nds_items_from(self->job->sorted, self->parked * cell),
                      (nds_grid){sort->trays + offset, 0, width}, 1, cell, width);
        sort->sources[position >> nds_lowest_bit((uint64_t)cell)] = self->parked++;
    } else if (skipped + n == cell) {
        memcpy(sort->heads + offset, sort->trays + offset, (size_t)(n * width));
    }
    sort->cursors[tray] += n;
    sort->slots[tray] = (uint32_t)(label * cell);
}

NDS_INLINE void deal(dealer *self, const uint16_t *labels, int64_t n, int64_t position,
                     bool integers, int64_t width) {
    const nds_label_sort *sort = self->job->sort;
    char *trays = sort->trays + self->first_tray * sort->cell * width;
    uint32_t *slots = sort->slots + self->first_tray, last_slot = (uint32_t)sort->cell - 1;
    nds_grid src = integers ? self->job->src : nds_items_from(self->job->src, position);
#pragma GCC unroll 4
    for (int64_t i = 0; i < n; i++) {
        uint32_t label = labels[i], slot = slots[label]++;
        if (integers) {
            nds_store_index(trays, slot, position + i, width);
        } else {
            nds_copy_item(trays + slot * width, src.data + i * src.step, width);
        }
        if (NDS_UNLIKELY((~slot & last_slot) == 0)) {
            empty_tray(self, label);
        }
    }
}

static void deal_chunk(const sort_job *job, int64_t chunk) {
    const nds_label_sort *sort = job->sort;
    int64_t position = chunk_start(sort, chunk), end = chunk_start(sort, chunk + 1);
    dealer self = {job, chunk * sort->pitch, position / sort->cell};
    for (int64_t label = 0, tray = self.first_tray; label < sort->labels; label++, tray++) {
        sort->slots[tray] = (uint32_t)(label * sort->cell + sort->cursors[tray] % sort->cell);
    }
    uint16_t labels[LABEL_BATCH];
    for (int64_t n; position < end; position += n) {
        n = read_labels(job, position, end, labels);
        if (job->src.data) {
            NDS_BY_WIDTH(sort->width, deal, &self, labels, n, position, false)
        } else if (sort->width == 4) {
            deal(&self, labels, n, position, true, 4);
        } else {
            deal(&self, labels, n, position, true, 8);
        }
    }
    for (int64_t label = 0; label < sort->labels; label++) {
        empty_tray(&self, label);
    }
    if (sort->parked) {
        sort->parked[chunk] = self.parked;
    }
}

static int64_t deal_chunks(const void *job, nds_range chunks) {
    for (int64_t chunk = chunks.first; chunk < chunks.end; chunk++) {
        deal_chunk(job, chunk);
    }
    return NDS_NO_FAULT;
}

static nds_cells cells_of(const sort_job *job) {
    const nds_label_sort *sort = job->sort;
    nds_grid items = {job->sorted.data, sort->cell * job->sorted.step, job->sorted.step};
    return (nds_cells){items, sort->cell, sort->width, sort->n / sort->cell, sort->sources};
}

/* A unit of work is a cell that a chunk may have left vacant: at most two for each of its trays. */
static int64_t fill_chains(const void *context, nds_range units) {
    const sort_job *job = context;
    const nds_label_sort *sort = job->sort;
    nds_cells cells = cells_of(job);
    for (int64_t unit = units.first; unit < units.end; unit++) {
        int64_t chunk = unit / (2 * sort->labels);
        int64_t cell = sort->parked[chunk] + unit % (2 * sort->labels);
        if (cell < chunk_start(sort, chunk + 1) / sort->cell) {
            nds_fill_chain(&cells, cell);
        }
    }
    return NDS_NO_FAULT;
}

void nds_sort_by_label(const nds_label_sort *sort, int64_t origin, nds_grid sorted, nds_grid src) {
    sort_job job = {sort, origin, sorted, src};
    int64_t chunk_cost = sort->n * NDS_SHUFFLE_COST / sort->chunks;
    nds_parallel_for(sort->chunks, chunk_cost, count_labels, &job);
    place_chunks(sort);
    if (!sort->heads) {
        nds_touch_pages(sorted.data, sort->n * sort->width);
        nds_parallel_for(sort->chunks, chunk_cost, deal_chunks, &job);
        return;
    }
    nds_cells cells = cells_of(&job);
    for (int64_t cell = 0; cell < cells.count; cell++) {
        cells.sources[cell] = NDS_NO_CELL;
    }
    nds_parallel_for(sort->chunks, chunk_cost, deal_chunks, &job);
    int64_t trays = sort->chunks * sort->labels;
    nds_parallel_for(2 * trays, sort->n / trays * sort->width, fill_chains, &job);
    nds_turn_cycles(&cells, sort->heads + sort->labels * sort->cell * sort->width);
}

void nds_complete_bucket(const nds_label_sort *sort, int64_t label, nds_grid sorted) {
    int64_t cell = sort->cell, width = sort->width, start = nds_bucket_start(sort, label);
    for (int64_t chunk = 0; sort->heads && chunk < sort->chunks; chunk++) {
        int64_t tray = chunk * sort->pitch + label, end = sort->cursors[tray];
        int64_t tail = nds_max(start, end & -cell);
        const struct {
            char *trays;
            int64_t first, end;
        } parts[] = {{sort->heads, start, nds_min(tail, (start + cell - 1) & -cell)},
                     {sort->trays, tail, end}};
        for (int i = 0; i < 2; i++) {
            int64_t first = parts[i].first, n = parts[i].end - first;
            if (n > 0) {
                nds_grid from = {parts[i].trays + (tray * cell + first % cell) * width, 0, width};
                nds_copy_grid(nds_items_from(sorted, first), from, 1, n, width);
            }
        }
        start = end;
    }
}

static int64_t items_for(int64_t tray_bytes, int64_t width) {
    return INT64_C(1) << nds_ceil_log2((uint64_t)nds_ceil_div(tray_bytes, width));
}

/* Larger cells move faster. Smaller ones, and at last fewer chunks, take less room. */
static void fit_in_place(nds_label_sort *sort) {
    int64_t share = sort->n * sort->width / SHARE_OF_LANE;
    for (sort->cell = items_for(IN_PLACE_TRAY, sort->width);; sort->cell /= 2) {
        int64_t excess = 2 * sort->labels * sort->cell * sort->width - ALL_TRAYS_BYTES;
        if (excess * sort->chunks <= share) {
            return;
        }
        if (sort->cell == items_for(SMALLEST_TRAY, sort->width)) {
            sort->chunks = nds_max(share / excess, 1);
            return;
        }
    }
}

nds_status nds_label_sort_init(nds_label_sort *sort, nds_stream stream, int64_t n, int64_t width,
                               bool in_place) {
    int64_t labels = INT64_C(1) << nds_label_bits(n);
    *sort = (nds_label_sort){
        .stream = stream,
        .n = n,
        .width = width,
        .labels = labels,
        .pitch = labels + SPARE_TRAYS,
        .chunks = nds_get_num_threads(),
        .cell = items_for(nds_clamp(ALL_TRAYS_BYTES / labels, SMALLEST_TRAY, LARGEST_TRAY), width),
    };
    if (in_place) {
        fit_in_place(sort);
    }
    int64_t trays = sort->chunks * sort->pitch;
    sort->cursors = nds_allocate(trays, sizeof *sort->cursors);
    sort->slots = nds_allocate(trays, sizeof *sort->slots);
    sort->trays = nds_allocate(trays, sort->cell * width);
    if (in_place) {
        sort->heads = nds_allocate(trays, sort->cell * width);
        sort->sources = nds_allocate(n / sort->cell, sizeof *sort->sources);
        sort->parked = nds_allocate(sort->chunks, sizeof *sort->parked);
    }
    if (!sort->cursors || !sort->slots || !sort->trays ||
        (in_place && (!sort->heads || !sort->sources || !sort->parked))) {
        nds_label_sort_free(sort);
        return NDS_NO_MEMORY;
    }
    return NDS_OK;
}

void nds_label_sort_free(nds_label_sort *sort) {
    nds_free(sort->cursors);
    nds_free(sort->slots);
    nds_free(sort->trays);
    nds_free(sort->heads);
    nds_free(sort->sources);
    nds_free(sort->parked);
}
