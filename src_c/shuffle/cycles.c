#include "shuffle/cycles.h"

#include "array/copy.h"
#include "array/items.h"
#include "runtime/memory.h"
#include "runtime/parallel.h"

/* Each step along a path waits for a load from `sources`. So a thread traces PATHS paths in turn,
 * whose loads overlap, and then rotates each of them. A long segment takes several such rounds. */
enum { PATHS = 16, PATH_LENGTH = 128 };
enum { UNITS_PER_THREAD = 8, HELD_BYTES_PER_THREAD = 1 << 20 };

typedef struct {
    const nds_cycles *cycles;
    const nds_transfer *transfer;
    nds_fields fields;
    char *sources;
    int64_t index_width;
    /* Whether a finished position is marked, by making it its own source. If the caller gave no
     * `cycles->candidates`, that is the only way to find the short cycles, which contain no
     * segment's start. Each entry is used by its own segment's thread alone, but neighbours share
     * a cache line, so this is slower. */
    bool marks;
} cycles_job;

/* ---- Moving slices ---- */

typedef enum { WITHIN_ARRAY, TO_HELD, FROM_HELD } direction;

/* Copies `lanes` runs of `width` bytes, and of each item in them only its fields. */
static void copy_runs(nds_fields fields, nds_grid to, nds_grid from, int64_t lanes, int64_t width) {
    if (fields.count == 0) {
        nds_copy_grid(to, from, 1, lanes, width);
    }
    for (int64_t i = 0; i < fields.count; i++) {
        int64_t start = fields.bounds[2 * i], end = fields.bounds[2 * i + 1];
        nds_copy_grid((nds_grid){to.data + start, to.step, fields.itemsize},
                      (nds_grid){from.data + start, from.step, fields.itemsize}, lanes,
                      width / fields.itemsize, end - start);
    }
}

/* For a slice that is not one run of bytes. The held slice is packed. */
static void copy_scattered_slice(const cycles_job *job, char *to, char *from, direction way) {
    const nds_walk *lanes = &job->transfer->lanes;
    int64_t width = job->transfer->width, step = nds_walk_inner(lanes).step[NDS_DST], packed = 0;
    nds_cursor cursor;
    nds_cursor_start(&cursor, lanes, 0, lanes->size);
    for (nds_tile run; nds_next_run(&cursor, INT64_MAX, &run); packed += run.length * width) {
        int64_t offset = run.offset[NDS_DST];
        copy_runs(job->fields,
                  way == TO_HELD ? (nds_grid){to + packed, 0, width}
                                 : (nds_grid){to + offset, 0, step},
                  way == FROM_HELD ? (nds_grid){from + packed, 0, width}
                                   : (nds_grid){from + offset, 0, step},
                  run.length, width);
    }
}

NDS_INLINE void copy_slice(const cycles_job *job, char *to, char *from, direction way,
                           bool contiguous, int64_t width) {
    if (contiguous) {
        nds_copy_item(to, from, width);
    } else {
        copy_scattered_slice(job, to, from, way);
    }
}

/* The path's slices lie `offsets[i] * scale` bytes into the array. */
NDS_INLINE void rotate_slices(const cycles_job *job, const int64_t *offsets, int64_t scale,
                              int64_t n, char *held, bool contiguous, int64_t width) {
    char *data = job->transfer->dst;
    int64_t ahead = nds_min(nds_items_ahead(width), n);
    for (int64_t i = 0; i < ahead; i++) {
        nds_prefetch_item(data + offsets[i] * scale, width);
    }
    char *to = data + offsets[0] * scale;
    copy_slice(job, held, to, TO_HELD, contiguous, width);
    for (int64_t i = 1; i < n; i++) {
        nds_prefetch_item(data + offsets[nds_min(i - 1 + ahead, n - 1)] * scale, width);
        char *from = data + offsets[i] * scale;
        copy_slice(job, to, from, WITHIN_ARRAY, contiguous, width);
        to = from;
    }
    copy_slice(job, to, held, FROM_HELD, contiguous, width);
}

/* Overwrites `path`. */
static void rotate_path(const cycles_job *job, int64_t *path, int64_t n, char *held) {
    if (n < 2) {
        return;
    }
    const nds_transfer *transfer = job->transfer;
    int64_t scale = nds_walk_locate(&transfer->from, path, n);
    if (transfer->lanes.size == 1 && job->fields.count == 0) {
        NDS_BY_WIDTH(transfer->width, rotate_slices, job, path, scale, n, held, true)
    } else {
        rotate_slices(job, path, scale, n, held, false, transfer->width);
    }
}

/* ---- Segments, on all threads ---- */

typedef struct {
    int64_t segment;
    int64_t position; /* the last that has been traced */
    int64_t length;
    int64_t next_segment; /* the one that follows in the cycle, or -1 until it is reached */
    int64_t path[PATH_LENGTH];
} tracer;

/* Traces a new path from each tracer's position. */
NDS_INLINE void trace_paths(const cycles_job *job, tracer **tracers, int count,
                            int64_t index_width) {
    char *sources = job->sources;
    bool marks = job->marks;
    int64_t between_starts = (INT64_C(1) << job->cycles->spacing_bits) - 1;
    tracer *going[PATHS];
    for (int k = 0; k < count; k++) {
        going[k] = tracers[k];
        going[k]->path[0] = going[k]->position;
        going[k]->length = PATH_LENGTH;
    }
    for (int64_t i = 1; i < PATH_LENGTH && count > 0; i++) {
        for (int k = 0; k < count; k++) {
            tracer *each = going[k];
            int64_t position = each->position;
            int64_t source = nds_load_index(sources, position, index_width);
            if (NDS_UNLIKELY((source & between_starts) == 0)) {
                each->length = i;
                each->next_segment = source >> job->cycles->spacing_bits;
                going[k--] = going[--count];
            } else {
                NDS_PREFETCH(sources + source * index_width);
                if (marks) {
                    nds_store_index(sources, position, position, index_width);
                }
                each->path[i] = each->position = source;
            }
        }
    }
}

static void rotate_segments(const cycles_job *job, int64_t segment, int64_t end, char *held) {
    tracer storage[PATHS], *tracers[PATHS];
    for (int k = 0; k < PATHS; k++) {
        tracers[k] = &storage[k];
    }
    for (int count = 0; count > 0 || segment < end;) {
        for (; count < PATHS && segment < end; count++, segment++) {
            tracers[count]->segment = segment;
            tracers[count]->position = segment << job->cycles->spacing_bits;
            tracers[count]->next_segment = -1;
        }
        if (job->index_width == 4) {
            trace_paths(job, tracers, count, 4);
        } else {
            trace_paths(job, tracers, count, 8);
        }
        for (int k = 0; k < count; k++) {
            tracer *each = tracers[k];
            rotate_path(job, each->path, each->length, held);
            if (each->next_segment >= 0) {
                job->cycles->next[each->segment] = each->next_segment;
                job->cycles->last[each->segment] = each->position;
                tracers[k--] = tracers[--count];
                tracers[count] = each;
            }
        }
    }
}

static int64_t rotate_units(const void *context, nds_range units) {
    const cycles_job *job = context;
    const nds_cycles *cycles = job->cycles;
    rotate_segments(job, cycles->segments * units.first / cycles->units,
                    cycles->segments * units.end / cycles->units,
                    cycles->held + units.first * cycles->held_stride);
    return NDS_NO_FAULT;
}

/* ---- The cycles that are left, on one thread ---- */

/* Rotates the cycle of `links` that contains `first`, a path at a time, and makes each of its
 * entries link to itself. Entry i stands for `positions[i]`, or for position i if that is NULL. */
static void rotate_cycle(const cycles_job *job, char *links, int64_t width,
                         const int64_t *positions, int64_t first) {
    int64_t path[PATH_LENGTH], n = 0, i = first;
    for (bool is_last = false; !is_last;) {
        int64_t next = nds_load_index(links, i, width), position = positions ? positions[i] : i;
        nds_store_index(links, i, i, width);
        path[n++] = position;
        is_last = next == first;
        if (is_last || n == PATH_LENGTH) {
            rotate_path(job, path, n, job->cycles->held);
            path[0] = position;
            n = 1;
        }
        i = next;
    }
}

/* A segment's last position wants the slice that started the next segment, and that slice now lies
 * at the last position of its own segment. */
static void join_segments(const cycles_job *job) {
    const nds_cycles *cycles = job->cycles;
    for (int64_t segment = 0; segment < cycles->segments; segment++) {
        if (cycles->next[segment] != segment) {
            rotate_cycle(job, (char *)cycles->next, sizeof *cycles->next, cycles->last, segment);
        }
    }
}

NDS_INLINE uint64_t unmarked_bits(const char *sources, int64_t first, int64_t n, int64_t width) {
    uint64_t bits = 0;
    for (int64_t i = 0; i < n; i++) {
        bits |= (uint64_t)(nds_load_index(sources, first + i, width) != first + i) << i;
    }
    return bits;
}

static int64_t find_unmarked(const void *context, nds_range words) {
    const cycles_job *job = context;
    for (int64_t word = words.first; word < words.end; word++) {
        int64_t first = word * 64, n = nds_min(64, job->transfer->from.size - first);
        job->cycles->candidates[word] = job->index_width == 4
                                            ? unmarked_bits(job->sources, first, n, 4)
                                            : unmarked_bits(job->sources, first, n, 8);
    }
    return NDS_NO_FAULT;
}

/* Whether the sources lead from `first` back to it without passing the start of a segment. */
static bool is_in_short_cycle(const cycles_job *job, int64_t first) {
    int64_t between_starts = (INT64_C(1) << job->cycles->spacing_bits) - 1, position = first;
    do {
        position = nds_load_index(job->sources, position, job->index_width);
    } while (position != first && (position & between_starts) != 0);
    return (position & between_starts) != 0;
}

static void rotate_short_cycles(const cycles_job *job) {
    int64_t words = nds_ceil_div(job->transfer->from.size, 64);
    if (job->marks) {
        nds_parallel_for(words, 64 * 2 * job->index_width, find_unmarked, job);
    }
    for (int64_t word = 0; word < words; word++) {
        for (uint64_t bits = job->cycles->candidates[word]; bits; bits &= bits - 1) {
            int64_t position = word * 64 + nds_lowest_bit(bits);
            if (is_in_short_cycle(job, position)) {
                rotate_cycle(job, job->sources, job->index_width, NULL, position);
            }
        }
    }
}

/* ---- The whole ---- */

/* Each run of a slice, and its entry in `sources`, costs a cache miss. */
static int64_t slice_cost(const nds_transfer *transfer) {
    return transfer->lanes.size * (transfer->width + NDS_CACHE_LINE) + NDS_CACHE_LINE;
}

int nds_cycles_team(const nds_transfer *transfer) {
    int64_t n = transfer->from.size;
    /* Each thread holds a slice, and together they hold at most an eighth of the array. */
    return (int)nds_clamp(n / 8, 1, nds_team_size(n, slice_cost(transfer)));
}

nds_status nds_cycles_init(nds_cycles *cycles, const nds_transfer *transfer) {
    int64_t n = transfer->from.size, team = nds_cycles_team(transfer);
    int64_t slice_bytes = transfer->lanes.size * transfer->width;
    /* Long segments are shared out unevenly, and short ones leave more for one thread to do. A
     * spacing near the square root of a thread's share balances the two. */
    int spacing_bits = nds_ceil_log2((uint64_t)(n / team)) / 2;
    int64_t segments = nds_ceil_div(n, INT64_C(1) << spacing_bits);
    int64_t per_thread = nds_clamp(HELD_BYTES_PER_THREAD / slice_bytes, 1, UNITS_PER_THREAD);
    *cycles = (nds_cycles){
        .spacing_bits = spacing_bits,
        .segments = segments,
        .units = team > 1 ? nds_min(team * per_thread, segments) : 1,
        .held_stride = slice_bytes + NDS_CACHE_LINE,
    };
    cycles->held = nds_allocate(cycles->units, cycles->held_stride);
    cycles->last = nds_allocate(segments, sizeof *cycles->last);
    cycles->next = nds_allocate(segments, sizeof *cycles->next);
    cycles->candidates = nds_allocate(nds_ceil_div(n, 64), sizeof *cycles->candidates);
    if (!cycles->held || !cycles->last || !cycles->next || !cycles->candidates) {
        nds_cycles_free(cycles);
        return NDS_NO_MEMORY;
    }
    return NDS_OK;
}

void nds_cycles_free(nds_cycles *cycles) {
    nds_free(cycles->held);
    nds_free(cycles->last);
    nds_free(cycles->next);
    nds_free(cycles->candidates);
    *cycles = (nds_cycles){0};
}

void nds_follow_cycles(const nds_cycles *cycles, const nds_transfer *transfer, nds_fields fields,
                       char *sources, int64_t index_width, bool has_candidates) {
    cycles_job job = {cycles, transfer, fields, sources, index_width, !has_candidates};
    int64_t unit_cost = nds_ceil_div(transfer->from.size, cycles->units) * slice_cost(transfer);
    nds_parallel_for(cycles->units, unit_cost, rotate_units, &job);
    join_segments(&job);
    rotate_short_cycles(&job);
}
