/* Each cell is written by one thread, which reads the indices in order, so the last value wins.
 * Threads share out an axis on which no two positions can name the same cell. */

#include "array/check.h"
#include "array/indices.h"
#include "array/items.h"
#include "runtime/parallel.h"
#include "simd/simd.h"

enum { AHEAD = 24, SLABS_PER_THREAD = 4, NO_AXIS = -1, CACHED_BYTES = 512 << 10 };

typedef struct {
    const nds_array *array;
    const nds_array *indices;
    const nds_array *values;
    nds_view all_indices;
    nds_walk within;             /* the indexed axes */
    int64_t steps[NDS_MAX_DIMS]; /* from one lane of `array` to the next */
    int axis;                    /* the one that is cut into slabs */
    int64_t slab;
    bool prefetch;
} put_job;

static int64_t check_indices(const void *context, nds_range range) {
    const put_job *job = context;
    const nds_view *all = &job->all_indices;
    /* They may be checked where they lie, since the copies that are used get checked again. */
    if (all->contiguous && all->width == 8 && !all->swapped && (uintptr_t)all->data % 8 == 0 &&
        nds_simd->all_below((const int64_t *)all->data + range.first, range.end - range.first,
                            job->within.size)) {
        return NDS_NO_FAULT;
    }
    int64_t indices[NDS_BATCH], fault = NDS_NO_FAULT;
    for (int64_t first = range.first; first < range.end && fault == NDS_NO_FAULT;
         first += NDS_BATCH) {
        fault = nds_read_indices(all, first, nds_min(NDS_BATCH, range.end - first),
                                 job->within.size, NDS_FROM_END, indices);
    }
    return fault;
}

/* `offsets` count in steps of `scale`. */
NDS_INLINE void write_tile(char *cells, const char *values, const nds_walk *walk, nds_tile tile,
                           const int64_t *offsets, int64_t scale, bool prefetch, int64_t width) {
    int64_t step = nds_walk_inner(walk).step[NDS_SRC];
    int64_t lane_step = nds_walk_inner(walk).step[NDS_DST];
    int64_t line_step = nds_walk_line_step(walk, NDS_SRC);
    int64_t lane_line_step = nds_walk_line_step(walk, NDS_DST);
    int64_t prefetched = prefetch ? tile.length - AHEAD : 0;
    for (int64_t line = 0; line < tile.lines; line++, offsets += tile.length) {
        const char *from = values + tile.offset[NDS_SRC] + line * line_step;
        char *to = cells + tile.offset[NDS_DST] + line * lane_line_step;
        int64_t i = 0;
        for (; i < prefetched; i++) {
            NDS_PREFETCH(to + (i + AHEAD) * lane_step + offsets[i + AHEAD] * scale);
            nds_copy_item(to + i * lane_step + offsets[i] * scale, from + i * step, width);
        }
#pragma GCC unroll 4
        for (; i < tile.length; i++) {
            nds_copy_item(to + i * lane_step + offsets[i] * scale, from + i * step, width);
        }
    }
}

/* Finds a fault only if another thread has changed the indices since they were checked. */
static int64_t write_slabs(const void *context, nds_range range) {
    const put_job *job = context;
    nds_array some = *job->indices;
    char *cells = job->array->data;
    const char *values = job->values->data;
    if (job->axis != NO_AXIS) {
        int64_t first = range.first * job->slab;
        some.shape[job->axis] = nds_min(range.end * job->slab, some.shape[job->axis]) - first;
        some.data += first * some.strides[job->axis];
        cells += first * job->steps[job->axis];
        values += first * job->values->strides[job->axis];
    }
    nds_view indices;
    nds_view_init(&indices, &some);
    nds_walk walk;
    nds_walk_init(&walk);
    for (int axis = 0; axis < some.ndim; axis++) {
        nds_walk_push(&walk, some.shape[axis], job->values->strides[axis], job->steps[axis]);
    }
    int64_t offsets[NDS_BATCH];
    for (int64_t first = 0; first < walk.size; first += NDS_BATCH) {
        int64_t n = nds_min(NDS_BATCH, walk.size - first), done = 0;
        if (nds_read_indices(&indices, first, n, job->within.size, NDS_FROM_END, offsets) !=
            NDS_NO_FAULT) {
            return 0;
        }
        int64_t scale = nds_walk_locate(&job->within, offsets, n);
        nds_cursor cursor;
        nds_cursor_start(&cursor, &walk, first, first + n);
        for (nds_tile tile; nds_next_tile(&cursor, &tile); done += tile.lines * tile.length) {
            NDS_BY_WIDTH(job->array->itemsize, write_tile, cells, values, &walk, tile,
                         offsets + done, scale, job->prefetch)
        }
    }
    return NDS_NO_FAULT;
}

/* The outermost axis with lanes enough for the team, or else the one with most. Returns the number
 * of slabs. */
static int64_t cut_into_slabs(put_job *job, int team) {
    int64_t extent = 1, wanted = SLABS_PER_THREAD * team, inner = 1;
    job->axis = NO_AXIS;
    for (int axis = 0; team > 1 && axis < job->array->ndim && extent < wanted; axis++) {
        /* Threads that write within one cache line would only take it from each other. */
        int64_t span = nds_abs(job->steps[axis]) * job->indices->shape[axis];
        if (job->indices->shape[axis] > extent && span >= team * NDS_CACHE_LINE) {
            job->axis = axis;
            extent = job->indices->shape[axis];
        }
    }
    for (int axis = job->axis + 1; axis < job->array->ndim; axis++) {
        inner *= job->indices->shape[axis];
    }
    /* On an inner axis, narrow slabs would mean short runs. */
    bool outermost = inner * extent == job->all_indices.walk.size;
    job->slab = outermost ? 1 : nds_ceil_div(extent, team);
    return nds_ceil_div(extent, job->slab);
}

nds_status nds_put_along(const nds_array *array, uint64_t axes, const nds_array *indices,
                         const nds_array *values, nds_fault *fault) {
    NDS_REQUIRE(nds_have_like_items(array, values),
                "array and values are not valid arrays of one item size");
    NDS_REQUIRE(nds_holds_integers(indices), "indices is not a valid array of integers");
    NDS_REQUIRE(nds_has_axis_bits(array, axes), "axes are out of range");
    NDS_REQUIRE(nds_have_one_shape(indices, values) && array->ndim == indices->ndim,
                "indices and values differ in shape, or array in rank");
    put_job job;
    job.array = array;
    job.indices = indices;
    job.values = values;
    nds_view_init(&job.all_indices, indices);
    nds_walk_init(&job.within);
    for (int axis = 0; axis < array->ndim; axis++) {
        bool indexed = axes >> axis & 1;
        NDS_REQUIRE(indexed || array->shape[axis] == 1 ||
                        array->shape[axis] == indices->shape[axis],
                    "array and indices differ on an axis that is not indexed");
        if (indexed) {
            nds_walk_push(&job.within, array->shape[axis], array->strides[axis],
                          array->strides[axis]);
        }
        job.steps[axis] = indexed || array->shape[axis] == 1 ? 0 : array->strides[axis];
    }
    int64_t count = job.all_indices.walk.size;
    int64_t position =
        nds_parallel_for(count, nds_view_cost(&job.all_indices), check_indices, &job);
    if (position == NDS_NO_FAULT && count > 0) {
        job.prefetch = nds_walk_span(&job.within) > CACHED_BYTES;
        int64_t cost = 16 + 2 * array->itemsize + (job.prefetch ? NDS_CACHE_LINE / 2 : 0);
        int64_t slabs = cut_into_slabs(&job, nds_team_size(count, cost));
        position = nds_parallel_for(
            slabs, nds_min(count / slabs, INT32_MAX) * nds_min(cost, INT32_MAX), write_slabs, &job);
    }
    return nds_report(position, NDS_OUT_OF_BOUNDS, fault);
}
