#include "shuffle/label_sort.h"

#include "array/items.h"
#include "runtime/memory.h"
#include "runtime/parallel.h"
#include "runtime/prefault.h"
#include "shuffle/blocks.h"
#include "shuffle/fisher_yates.h"
#include "shuffle/parts.h"

enum { LABEL_BATCH = 2 * NDS_DRAW_WORDS, SPARE_ENTRIES = 32 };

/* Sizes in bytes. A chunk's buffers should stay in the cache together. */
enum { CHUNK_BUFFERS = 2 << 20, SMALLEST_BUFFER = 128, LARGEST_BUFFER = 512 };

/* In place, buffers and heads take at most 1 / LANE_FRACTION of the lane's bytes, beyond
 * CHUNK_BUFFERS for each chunk. The `sources` of the smallest blocks take as much again. */
enum { LANE_FRACTION = 16, IN_PLACE_BUFFER = 1024 };
_Static_assert(2 * IN_PLACE_BUFFER <= NDS_LARGEST_BLOCK, "a block's length is rounded up");

typedef struct {
    const nds_label_sort *sort;
    int64_t origin;
    nds_lane sorted;
    nds_lane src;
} sort_job;

/* A chunk starts where a block does. */
static int64_t chunk_start(const nds_label_sort *sort, int64_t chunk) {
    return chunk < sort->chunks ? sort->n * chunk / sort->chunks & -sort->block_length : sort->n;
}

/* Draws the labels from `position` on, and returns how many. Both passes draw them, since that is
 * cheaper than storing them. */
static int64_t draw_labels(const sort_job *job, int64_t position, int64_t end, uint16_t *labels) {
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
        int64_t *counts = sort->cursors + chunk * sort->chunk_stride;
        int64_t end = chunk_start(sort, chunk + 1);
        memset(counts, 0, (size_t)sort->labels * sizeof *counts);
        for (int64_t position = chunk_start(sort, chunk), n; position < end; position += n) {
            n = draw_labels(job, position, end, labels);
#pragma GCC unroll 4
            for (int64_t i = 0; i < n; i++) {
                counts[labels[i]]++;
            }
        }
    }
    return NDS_NO_FAULT;
}

/* A prefix sum turns the counts into the position where each chunk's items of each label start. */
static void counts_to_cursors(const nds_label_sort *sort) {
    int64_t position = 0;
    for (int64_t label = 0; label < sort->labels; label++) {
        for (int64_t chunk = 0; chunk < sort->chunks; chunk++) {
            int64_t *cursor = sort->cursors + chunk * sort->chunk_stride + label;
            int64_t count = *cursor;
            *cursor = position;
            position += count;
        }
    }
}

/* The state of a chunk whose items are being distributed. */
typedef struct {
    const sort_job *job;
    int64_t first_buffer;
    int64_t first_free; /* in place: the block that the next full buffer is flushed to */
    char *staged;       /* for a source with a view: its items between these positions */
    int64_t staged_first, staged_end;
} chunk_state;

static void flush_buffer(chunk_state *chunk, int64_t label) {
    const nds_label_sort *sort = chunk->job->sort;
    int64_t buffer = chunk->first_buffer + label, length = sort->block_length, width = sort->width;
    /* Only a buffer's first items can start in the middle of a block. */
    int64_t position = sort->cursors[buffer], skipped = position & (length - 1);
    int64_t n = sort->next_slots[buffer] - label * length - skipped;
    int64_t offset = (buffer * length + skipped) * width;
    nds_lane sorted = chunk->job->sorted;
    if (!sort->heads && sorted.step == width) {
        char *to = sorted.data + position * width;
        memcpy(to, sort->buffers + offset, (size_t)(n * width));
        nds_prefetch_span(to, n * width, n * width); /* for this buffer's next flush */
    } else if (!sort->heads && n > 0) {
        nds_write_lane(sorted, position, sort->buffers + offset, n, width);
    } else if (n == length) {
        nds_write_lane(sorted, chunk->first_free * length, sort->buffers + offset, length, width);
        sort->sources[position >> nds_lowest_bit((uint64_t)length)] = chunk->first_free++;
    } else if (skipped + n == length) {
        memcpy(sort->heads + offset, sort->buffers + offset, (size_t)(n * width));
    }
    sort->cursors[buffer] += n;
    sort->next_slots[buffer] = (uint32_t)(label * length);
}

/* Appends the `n` items of `src` to their labels' buffers. With `integers`, the items are instead
 * the positions from `position` on. */
NDS_INLINE void distribute(chunk_state *chunk, const uint16_t *labels, int64_t n, nds_grid src,
                           int64_t position, bool integers, int64_t width) {
    const nds_label_sort *sort = chunk->job->sort;
    char *slots = sort->buffers + chunk->first_buffer * sort->block_length * width;
    uint32_t *next_slots = sort->next_slots + chunk->first_buffer;
    uint32_t last_slot = (uint32_t)sort->block_length - 1;
#pragma GCC unroll 4
    for (int64_t i = 0; i < n; i++) {
        uint32_t label = labels[i], slot = next_slots[label]++;
        if (integers) {
            nds_store_index(slots, slot, position + i, width);
        } else {
            nds_copy_item(slots + slot * width, src.data + i * src.step, width);
        }
        if (NDS_UNLIKELY((~slot & last_slot) == 0)) {
            flush_buffer(chunk, label);
        }
    }
}

/* Returns the items from `position` on, and lowers `n` to how many there are. Those of a view are
 * copied many lines at a time, which uses whole cache lines. */
static nds_grid next_items(chunk_state *chunk, int64_t position, int64_t end, int64_t *n) {
    const sort_job *job = chunk->job;
    int64_t width = job->sort->width;
    if (!job->src.view) {
        return nds_items_from(job->src, position);
    }
    if (position == chunk->staged_end) {
        chunk->staged_first = position;
        chunk->staged_end = nds_min(position + NDS_STAGED_RUN / width, end);
        nds_read_lane(chunk->staged, job->src, position, chunk->staged_end - position, width);
    }
    *n = nds_min(*n, chunk->staged_end - position);
    return (nds_grid){chunk->staged + (position - chunk->staged_first) * width, 0, width};
}

static void distribute_chunk(const sort_job *job, int64_t index) {
    const nds_label_sort *sort = job->sort;
    int64_t length = sort->block_length;
    int64_t position = chunk_start(sort, index), end = chunk_start(sort, index + 1);
    chunk_state chunk = {job,     index * sort->chunk_stride, position / length, NULL, position,
                         position};
    chunk.staged = job->src.view ? job->src.staging + index * NDS_STAGED_RUN : NULL;
    for (int64_t label = 0, buffer = chunk.first_buffer; label < sort->labels; label++, buffer++) {
        sort->next_slots[buffer] = (uint32_t)(label * length + sort->cursors[buffer] % length);
    }
    uint16_t labels[LABEL_BATCH];
    for (int64_t n; position < end; position += n) {
        n = draw_labels(job, position, end, labels);
        if (job->src.data) {
            nds_grid items = next_items(&chunk, position, end, &n);
            NDS_BY_WIDTH(sort->width, distribute, &chunk, labels, n, items, 0, false)
        } else if (sort->width == 4) {
            distribute(&chunk, labels, n, (nds_grid){0}, position, true, 4);
        } else {
            distribute(&chunk, labels, n, (nds_grid){0}, position, true, 8);
        }
    }
    for (int64_t label = 0; label < sort->labels; label++) {
        flush_buffer(&chunk, label);
    }
    if (sort->first_free) {
        sort->first_free[index] = chunk.first_free;
    }
}

static int64_t distribute_chunks(const void *job, nds_range chunks) {
    for (int64_t chunk = chunks.first; chunk < chunks.end; chunk++) {
        distribute_chunk(job, chunk);
    }
    return NDS_NO_FAULT;
}

static nds_blocks blocks_of(const sort_job *job) {
    const nds_label_sort *sort = job->sort;
    int64_t length = sort->block_length;
    return (nds_blocks){job->sorted, length, sort->width, sort->n / length, sort->sources};
}

/* A unit of work is a block that a chunk may have left free. Each of its labels leaves at most two:
 * one for the items in `heads`, and one for those in the buffer. */
static int64_t fill_chains(const void *context, nds_range units) {
    const sort_job *job = context;
    const nds_label_sort *sort = job->sort;
    nds_blocks blocks = blocks_of(job);
    for (int64_t unit = units.first; unit < units.end; unit++) {
        int64_t chunk = unit / (2 * sort->labels);
        int64_t block = sort->first_free[chunk] + unit % (2 * sort->labels);
        if (block < chunk_start(sort, chunk + 1) / blocks.length) {
            nds_fill_block_chain(&blocks, block);
        }
    }
    return NDS_NO_FAULT;
}

void nds_sort_by_label(const nds_label_sort *sort, int64_t origin, nds_lane sorted, nds_lane src) {
    sort_job job = {sort, origin, sorted, src};
    int64_t chunk_cost = sort->n * NDS_SHUFFLE_COST / sort->chunks;
    nds_parallel_for(sort->chunks, chunk_cost, count_labels, &job);
    counts_to_cursors(sort);
    if (!sort->heads) {
        if (sorted.step == sort->width) {
            nds_prefault_pages(sorted.data, sort->n * sort->width);
        }
        nds_parallel_for(sort->chunks, chunk_cost, distribute_chunks, &job);
        return;
    }
    nds_blocks blocks = blocks_of(&job);
    for (int64_t block = 0; block < blocks.count; block++) {
        blocks.sources[block] = NDS_NO_BLOCK;
    }
    nds_parallel_for(sort->chunks, chunk_cost, distribute_chunks, &job);
    int64_t buffers = sort->chunks * sort->labels;
    nds_parallel_for(2 * buffers, sort->n / buffers * sort->width, fill_chains, &job);
    /* The first chunk's first spare head holds the block that is taken out of each cycle. */
    nds_rotate_block_cycles(&blocks, sort->heads + sort->labels * blocks.length * sort->width);
}

/* Copies positions [first, end) of the sorted lane, which lie in one block, from `buffer`. */
static void copy_in(const nds_label_sort *sort, nds_lane sorted, char *buffer, int64_t first,
                    int64_t end) {
    if (first < end) {
        char *from = buffer + first % sort->block_length * sort->width;
        nds_write_lane(sorted, first, from, end - first, sort->width);
    }
}

void nds_complete_bucket(const nds_label_sort *sort, int64_t label, nds_lane sorted) {
    int64_t length = sort->block_length, start = nds_bucket_start(sort, label);
    for (int64_t chunk = 0; sort->heads && chunk < sort->chunks; chunk++) {
        int64_t buffer = chunk * sort->chunk_stride + label, end = sort->cursors[buffer];
        int64_t offset = buffer * length * sort->width;
        int64_t tail_start = nds_max(start, end & -length);
        int64_t head_end = nds_min(tail_start, (start + length - 1) & -length);
        copy_in(sort, sorted, sort->heads + offset, start, head_end);
        copy_in(sort, sorted, sort->buffers + offset, tail_start, end);
        start = end;
    }
}

static int64_t block_length_for(int64_t buffer_bytes, int64_t width) {
    return INT64_C(1) << nds_ceil_log2((uint64_t)nds_ceil_div(buffer_bytes, width));
}

/* Longer blocks move faster. Shorter ones, and at last fewer chunks, take less scratch. */
static void limit_in_place_scratch(nds_label_sort *sort) {
    int64_t allowed = sort->n * sort->width / LANE_FRACTION;
    sort->block_length = block_length_for(IN_PLACE_BUFFER, sort->width);
    for (;; sort->block_length /= 2) {
        int64_t excess = 2 * sort->labels * sort->block_length * sort->width - CHUNK_BUFFERS;
        if (excess * sort->chunks <= allowed) {
            return;
        }
        if (sort->block_length == block_length_for(SMALLEST_BUFFER, sort->width)) {
            sort->chunks = nds_max(allowed / excess, 1);
            return;
        }
    }
}

nds_status nds_label_sort_init(nds_label_sort *sort, nds_stream stream, int64_t n, int64_t width,
                               bool in_place) {
    int64_t labels = INT64_C(1) << nds_label_bits(n);
    int64_t buffer_bytes = nds_clamp(CHUNK_BUFFERS / labels, SMALLEST_BUFFER, LARGEST_BUFFER);
    *sort = (nds_label_sort){
        .stream = stream,
        .n = n,
        .width = width,
        .labels = labels,
        .chunks = nds_get_num_threads(),
        .chunk_stride = labels + SPARE_ENTRIES,
        .block_length = block_length_for(buffer_bytes, width),
    };
    if (in_place) {
        limit_in_place_scratch(sort);
    }
    int64_t entries = sort->chunks * sort->chunk_stride;
    sort->cursors = nds_allocate(entries, sizeof *sort->cursors);
    sort->next_slots = nds_allocate(entries, sizeof *sort->next_slots);
    sort->buffers = nds_allocate(entries, sort->block_length * width);
    if (in_place) {
        sort->heads = nds_allocate(entries, sort->block_length * width);
        sort->sources = nds_allocate(n / sort->block_length, sizeof *sort->sources);
        sort->first_free = nds_allocate(sort->chunks, sizeof *sort->first_free);
    }
    if (!sort->cursors || !sort->next_slots || !sort->buffers ||
        (in_place && (!sort->heads || !sort->sources || !sort->first_free))) {
        nds_label_sort_free(sort);
        return NDS_NO_MEMORY;
    }
    return NDS_OK;
}

void nds_label_sort_free(nds_label_sort *sort) {
    nds_free(sort->cursors);
    nds_free(sort->next_slots);
    nds_free(sort->buffers);
    nds_free(sort->heads);
    nds_free(sort->sources);
    nds_free(sort->first_free);
    *sort = (nds_label_sort){0};
}
