#include "shuffle/long_lane.h"

#include "array/items.h"
#include "runtime/memory.h"
#include "runtime/parallel.h"
#include "shuffle/fisher_yates.h"

enum {
    LABEL_BATCH = 2 * NDS_DRAW_WORDS,
    CHUNKS_PER_THREAD = 2
};

typedef struct {
    const nds_long_lane *lane;
    int64_t origin;
    const char *src;
    int64_t src_step;
    char *sorted;
    char *dst;
    int64_t dst_step;
} lane_job;

/* Labels are drawn twice, to count and to move: that is cheaper than storing them. */
typedef struct {
    nds_draws draws;
    int64_t position;
    int64_t end;
    uint16_t buffer[LABEL_BATCH];
} label_reader;

static void start_chunk(label_reader *reader, const lane_job *job, int64_t chunk) {
    const nds_long_lane *lane = job->lane;
    reader->position = lane->n * chunk / lane->chunks;
    reader->end = lane->n * (chunk + 1) / lane->chunks;
    nds_draws_init(&reader->draws, lane->stream, NDS_FOR_LABELS,
                   (job->origin + reader->end + 1) / 2);
}

/* Returns the labels from the reader's position on, and how many in `n`. */
static const uint16_t *read_labels(label_reader *reader, const lane_job *job, int64_t *n) {
    int64_t address = job->origin + reader->position;
    int64_t count = NDS_DRAW_WORDS;
    const uint32_t *words = nds_draws_at(&reader->draws, address / 2, &count);
    int shift = 16 - job->lane->label_bits;
    for (int64_t i = 0; i < count; i++) {
        reader->buffer[2 * i] = (uint16_t)((words[i] & 0xFFFF) >> shift);
        reader->buffer[2 * i + 1] = (uint16_t)(words[i] >> 16 >> shift);
    }
    *n = nds_min(2 * count - address % 2, reader->end - reader->position);
    return reader->buffer + address % 2;
}

static int64_t count_labels(const void *context, nds_range chunks) {
    const lane_job *job = context;
    label_reader reader;
    for (int64_t chunk = chunks.first; chunk < chunks.end; chunk++) {
        int64_t *counts = job->lane->cursors + (chunk << job->lane->label_bits);
        memset(counts, 0, sizeof *counts << job->lane->label_bits);
        start_chunk(&reader, job, chunk);
        for (int64_t n; reader.position < reader.end; reader.position += n) {
            const uint16_t *labels = read_labels(&reader, job, &n);
#pragma GCC unroll 4
            for (int64_t i = 0, count = n; i < count; i++) {
                counts[labels[i]]++;
            }
        }
    }
    return NDS_NO_FAULT;
}

/* Turns counts into the position where each chunk's items of each label start. */
static void place_chunks(const nds_long_lane *lane) {
    int64_t position = 0;
    for (int64_t label = 0; label < INT64_C(1) << lane->label_bits; label++) {
        for (int64_t chunk = 0; chunk < lane->chunks; chunk++) {
            int64_t *cursor = lane->cursors + (chunk << lane->label_bits) + label;
            int64_t count = *cursor;
            *cursor = position;
            position += count;
        }
    }
}

/* There are too many streams for the hardware to follow, so each write fetches the next line. */
NDS_INLINE char *next_slot(char *sorted, int64_t *cursor, int64_t width) {
    char *slot = sorted + (*cursor)++ * width;
    NDS_PREFETCH((const char *)((uintptr_t)slot + NDS_CACHE_LINE));
    return slot;
}

NDS_INLINE void deal_items(char *sorted, int64_t *cursors, const uint16_t *labels, int64_t n,
                           const char *src, int64_t src_step, int64_t width) {
    for (int64_t i = 0; i < n; i++) {
        nds_copy_item(next_slot(sorted, &cursors[labels[i]], width), src + i * src_step, width);
    }
}

NDS_INLINE void deal_integers(char *sorted, int64_t *cursors, const uint16_t *labels, int64_t n,
                              int64_t first, int64_t width) {
    for (int64_t i = 0; i < n; i++) {
        nds_store_index(next_slot(sorted, &cursors[labels[i]], width), 0, first + i, width);
    }
}

static int64_t deal_chunks(const void *context, nds_range chunks) {
    const lane_job *job = context;
    int64_t width = job->lane->width;
    label_reader reader;
    for (int64_t chunk = chunks.first; chunk < chunks.end; chunk++) {
        int64_t *cursors = job->lane->cursors + (chunk << job->lane->label_bits);
        start_chunk(&reader, job, chunk);
        for (int64_t n; reader.position < reader.end; reader.position += n) {
            const uint16_t *labels = read_labels(&reader, job, &n);
            if (job->src) {
                const char *src = job->src + reader.position * job->src_step;
                NDS_BY_WIDTH(width, deal_items, job->sorted, cursors, labels, n, src, job->src_step)
            } else if (width == 4) {
                deal_integers(job->sorted, cursors, labels, n, reader.position, 4);
            } else {
                deal_integers(job->sorted, cursors, labels, n, reader.position, 8);
            }
        }
    }
    return NDS_NO_FAULT;
}

static int64_t shuffle_buckets(const void *context, nds_range labels) {
    const lane_job *job = context;
    const nds_long_lane *lane = job->lane;
    /* After dealing, the last chunk's cursors stand at the end of each bucket. */
    const int64_t *ends = lane->cursors + ((lane->chunks - 1) << lane->label_bits);
    nds_draws draws;
    nds_draws_init(&draws, lane->stream, NDS_FOR_PARTNERS, job->origin + ends[labels.end - 1]);
    for (int64_t label = labels.first; label < labels.end; label++) {
        int64_t start = label > 0 ? ends[label - 1] : 0, n = ends[label] - start;
        nds_grid bucket = {job->sorted + start * lane->width, 0, lane->width};
        nds_fisher_yates(&draws, job->origin + start, bucket, 1, n, lane->width);
        if (job->sorted != job->dst && n > 0) {
            nds_grid dst = {job->dst + start * job->dst_step, 0, job->dst_step};
            nds_copy_grid(dst, bucket, 1, n, lane->width);
        }
    }
    return NDS_NO_FAULT;
}

nds_status nds_long_lane_init(nds_long_lane *lane, nds_stream stream, int64_t n, int64_t width,
                              bool needs_scratch) {
    int threads = nds_get_num_threads();
    *lane = (nds_long_lane){
        .stream = stream,
        .n = n,
        .width = width,
        .label_bits = (int)nds_min(16, nds_ceil_log2((uint64_t)n) - 16),
        .chunks = threads == 1 ? 1 : threads * CHUNKS_PER_THREAD,
    };
    lane->cursors = nds_allocate(lane->chunks << lane->label_bits, sizeof *lane->cursors);
    lane->scratch = needs_scratch ? nds_allocate(n, width) : NULL;
    if (!lane->cursors || (needs_scratch && !lane->scratch)) {
        nds_long_lane_free(lane);
        return NDS_NO_MEMORY;
    }
    return NDS_OK;
}

void nds_long_lane_free(nds_long_lane *lane) {
    free(lane->cursors);
    free(lane->scratch);
}

void nds_long_lane_shuffle(const nds_long_lane *lane, int64_t origin, char *dst, int64_t dst_step,
                           const char *src, int64_t src_step) {
    lane_job job = {lane, origin,  src, src_step, lane->scratch ? lane->scratch : dst,
                    dst,  dst_step};
    int64_t cost = lane->n * NDS_SHUFFLE_COST;
    nds_parallel_for(lane->chunks, cost / lane->chunks, count_labels, &job);
    place_chunks(lane);
    nds_touch_pages(job.sorted, lane->n * lane->width);
    nds_parallel_for(lane->chunks, cost / lane->chunks, deal_chunks, &job);
    nds_parallel_for(INT64_C(1) << lane->label_bits, cost >> lane->label_bits, shuffle_buckets,
                     &job);
}
