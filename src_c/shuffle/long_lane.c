#include "shuffle/long_lane.h"

#include "array/items.h"
#include "runtime/memory.h"
#include "runtime/parallel.h"
#include "runtime/touch.h"
#include "shuffle/fisher_yates.h"

enum { LABEL_BATCH = 2 * NDS_DRAW_WORDS };
enum { ALL_TRAYS_BYTES = 2 << 20, SMALLEST_TRAY = 128, LARGEST_TRAY = 512 };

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
    int64_t count = LABEL_BATCH / 2;
    const uint32_t *words = nds_draws_at(&reader->draws, address / 2, &count);
    int shift = 16 - job->lane->label_bits;
    uint32_t both_labels = (0xFFFFu >> shift) * 0x10001u;
    for (int64_t i = 0; i < count; i++) {
        nds_store32((char *)(reader->buffer + 2 * i), words[i] >> shift & both_labels);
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

/* Writing items straight to hundreds of buckets would miss the TLB on each one. So every label has
 * a tray in the cache, which is emptied into its bucket when full. */
typedef struct {
    char *sorted;
    int64_t *cursors;
    char *items;    /* [label][capacity] */
    uint32_t *next; /* each tray's next free slot in `items` */
    uint32_t capacity;
} trays;

static void empty_tray(const trays *self, uint32_t label, int64_t width) {
    uint32_t first = label * self->capacity;
    int64_t count = self->next[label] - first;
    char *to = self->sorted + self->cursors[label] * width;
    memcpy(to, self->items + first * width, (size_t)(count * width));
    nds_prefetch_span(to, count * width, count * width); /* for the next trayful */
    self->cursors[label] += count;
    self->next[label] = first;
}

/* With no `src`, the items are the integers from `first` on. */
NDS_INLINE void deal(const trays *self, const uint16_t *labels, int64_t n, const char *src,
                     int64_t src_step, int64_t first, bool integers, int64_t width) {
    char *items = self->items;
    uint32_t *next = self->next, last_slot = self->capacity - 1;
#pragma GCC unroll 4
    for (int64_t i = 0; i < n; i++) {
        uint32_t label = labels[i], slot = next[label]++;
        if (integers) {
            nds_store_index(items, slot, first + i, width);
        } else {
            nds_copy_item(items + slot * width, src + i * src_step, width);
        }
        if (NDS_UNLIKELY((~slot & last_slot) == 0)) {
            empty_tray(self, label, width);
        }
    }
}

static int64_t deal_chunks(const void *context, nds_range chunks) {
    const lane_job *job = context;
    const nds_long_lane *lane = job->lane;
    int64_t width = lane->width;
    uint32_t label_count = UINT32_C(1) << lane->label_bits;
    label_reader reader;
    for (int64_t chunk = chunks.first; chunk < chunks.end; chunk++) {
        char *memory = lane->trays + chunk * lane->tray_bytes;
        trays self = {job->sorted, lane->cursors + (chunk << lane->label_bits),
                      memory + label_count * sizeof(uint32_t), (uint32_t *)(void *)memory,
                      lane->tray_capacity};
        for (uint32_t label = 0; label < label_count; label++) {
            self.next[label] = label * self.capacity;
        }
        start_chunk(&reader, job, chunk);
        for (int64_t n; reader.position < reader.end; reader.position += n) {
            const uint16_t *labels = read_labels(&reader, job, &n);
            if (job->src) {
                const char *src = job->src + reader.position * job->src_step;
                NDS_BY_WIDTH(width, deal, &self, labels, n, src, job->src_step, 0, false)
            } else if (width == 4) {
                deal(&self, labels, n, NULL, 0, reader.position, true, 4);
            } else {
                deal(&self, labels, n, NULL, 0, reader.position, true, 8);
            }
        }
        for (uint32_t label = 0; label < label_count; label++) {
            empty_tray(&self, label, width);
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
    *lane = (nds_long_lane){
        .stream = stream,
        .n = n,
        .width = width,
        .label_bits = nds_label_bits(n),
        .chunks = nds_get_num_threads(),
    };
    int64_t capacity =
        nds_clamp(ALL_TRAYS_BYTES >> lane->label_bits, SMALLEST_TRAY, LARGEST_TRAY) / width;
    lane->tray_capacity = UINT32_C(1) << nds_ceil_log2((uint64_t)capacity);
    lane->tray_bytes = (lane->tray_capacity * width + (int64_t)sizeof(uint32_t))
                       << lane->label_bits;
    lane->trays = nds_allocate(lane->chunks, lane->tray_bytes);
    lane->cursors = nds_allocate(lane->chunks << lane->label_bits, sizeof *lane->cursors);
    lane->scratch = needs_scratch ? nds_allocate(n, width) : NULL;
    if (!lane->trays || !lane->cursors || (needs_scratch && !lane->scratch)) {
        nds_long_lane_free(lane);
        return NDS_NO_MEMORY;
    }
    return NDS_OK;
}

void nds_long_lane_free(nds_long_lane *lane) {
    nds_free(lane->trays);
    nds_free(lane->cursors);
    nds_free(lane->scratch);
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
