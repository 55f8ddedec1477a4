/* The inverse of boolean_mask.c. A dense mask over narrow, contiguous items is read a word at a
 * time. For any other, the hits are decoded to positions, and each slice is copied to its own.
 * Either way, only the selected items are stored to. */
#include "array/check.h"
#include "array/copy.h"
#include "array/items.h"
#include "find/hits.h"
#include "runtime/parallel.h"
#include "select/transfer.h"
#include "simd/expand.h"

/* With fewer than one hit in DENSE_BYTES_PER_HIT, prefetching each beats reading on through. */
enum { DENSE_BYTES_PER_HIT = 32, WIDEST_EXPANDED = 32, FEWEST_EXPANDED = 16 };
enum { SLICES_AHEAD = 32, LONG_RUN = 16, RUN_BYTES = 16 << 10, REPEATED_SLICE_BYTES = 4096 };

typedef struct {
    nds_transfer transfer; /* from the values, along one axis, to the axes of the mask */
    const nds_hits *hits;
    /* For put_batches(). */
    int64_t batch; /* how many hits */
    int64_t batches;
    int64_t group; /* how many lanes */
    bool lanes_innermost;
    bool prefetch;
} put_job;

/* A unit of work is one block of the mask, in one lane. */
static int64_t expand_blocks(const void *context, nds_range units) {
    const put_job *job = context;
    const nds_transfer *transfer = &job->transfer;
    const nds_hits *hits = job->hits;
    int64_t width = transfer->width, value_step = transfer->from.dims[0].step[NDS_SRC];
    int64_t unit = units.first, block = unit % hits->blocks;
    nds_cursor cursor;
    nds_cursor_start(&cursor, &transfer->lanes, unit / hits->blocks, transfer->lanes.size);
    for (nds_tile lane; unit < units.end && nds_next_run(&cursor, 1, &lane); block = 0) {
        int64_t blocks = nds_min(hits->blocks - block, units.end - unit);
        const int64_t *before = hits->before + block;
        if (before[blocks] > *before) {
            char *items = transfer->dst + lane.offset[NDS_DST] + block * NDS_BLOCK_ITEMS * width;
            const char *values = transfer->src + lane.offset[NDS_SRC] + *before * value_step;
            NDS_SIMD(expand)->expand(items, hits->words + block * NDS_BLOCK_WORDS, values,
                                     value_step == 0, before[blocks] - *before, width);
        }
        unit += blocks;
    }
    return NDS_NO_FAULT;
}

/* Copies `n` values in each lane, to `positions[i] * items.step` bytes along it. In both grids,
 * lines are lanes. */
NDS_INLINE void put_lane_by_lane(const put_job *job, nds_grid items, nds_grid values, int64_t lanes,
                                 const int64_t *positions, int64_t n, int64_t width) {
    int64_t ahead = job->prefetch ? nds_min(nds_items_ahead(width), n) : 0;
    for (int64_t lane = 0; lane < lanes; lane++) {
        char *to = items.data + lane * items.line_step;
        const char *from = values.data + lane * values.line_step;
        int64_t i = 0;
        for (int64_t k = 0; k < ahead; k++) {
            nds_prefetch_item(to + positions[k] * items.step, width);
        }
        for (; ahead > 0 && i < n - ahead; i++) {
            nds_prefetch_item(to + positions[i + ahead] * items.step, width);
            nds_copy_item(to + positions[i] * items.step, from + i * values.step, width);
        }
#pragma GCC unroll 4
        for (; i < n; i++) {
            nds_copy_item(to + positions[i] * items.step, from + i * values.step, width);
        }
    }
}

/* The same, for lanes that lie side by side. */
NDS_INLINE void put_slice_by_slice(nds_grid items, nds_grid values, int64_t lanes,
                                   const int64_t *positions, int64_t n, int64_t width) {
    for (int64_t i = 0; i < n; i++) {
        NDS_PREFETCH(items.data + positions[nds_min(i + SLICES_AHEAD, n - 1)] * items.step);
        nds_grid to = {items.data + positions[i] * items.step, 0, items.line_step};
        nds_grid from = {values.data + i * values.step, 0, values.line_step};
        if (lanes > LONG_RUN) {
            nds_copy_grid(to, from, 1, lanes, width);
            continue;
        }
        for (int64_t lane = 0; lane < lanes; lane++) {
            nds_copy_item(to.data + lane * to.step, from.data + lane * from.step, width);
        }
    }
}

/* A unit of work is one batch of hits, in one group of lanes. */
static int64_t put_batches(const void *context, nds_range units) {
    const put_job *job = context;
    const nds_transfer *transfer = &job->transfer;
    nds_dim across = nds_walk_inner(&transfer->lanes);
    int64_t positions[NDS_BATCH + NDS_BATCH_SLACK], width = transfer->width;
    int64_t value_step = transfer->from.dims[0].step[NDS_SRC];
    for (int64_t unit = units.first; unit < units.end; unit++) {
        int64_t first = unit % job->batches * job->batch, lane = unit / job->batches * job->group;
        int64_t n = nds_min(job->batch, job->hits->count - first);
        nds_hits_read(job->hits, first, n, positions);
        int64_t scale = nds_walk_locate(&transfer->to, positions, n);
        nds_cursor cursor;
        nds_cursor_start(&cursor, &transfer->lanes, lane,
                         nds_min(lane + job->group, transfer->lanes.size));
        for (nds_tile run; nds_next_run(&cursor, INT64_MAX, &run);) {
            nds_grid items = {transfer->dst + run.offset[NDS_DST], across.step[NDS_DST], scale};
            nds_grid values = {transfer->src + run.offset[NDS_SRC] + first * value_step,
                               across.step[NDS_SRC], value_step};
            if (job->lanes_innermost) {
                NDS_BY_WIDTH(width, put_slice_by_slice, items, values, run.length, positions, n)
            } else {
                NDS_BY_WIDTH(width, put_lane_by_lane, job, items, values, run.length, positions, n)
            }
        }
    }
    return NDS_NO_FAULT;
}

static bool can_expand(const nds_transfer *transfer, const nds_hits *hits) {
    int64_t width = transfer->width, value_step = transfer->from.dims[0].step[NDS_SRC];
    return width <= WIDEST_EXPANDED && transfer->to.ndim == 1 &&
           transfer->to.dims[0].step[NDS_DST] == width &&
           (value_step == width || value_step == 0) && hits->count >= FEWEST_EXPANDED &&
           hits->count >= hits->size / DENSE_BYTES_PER_HIT * nds_min(width, 8);
}

static void put_by_positions(put_job *job) {
    const nds_transfer *transfer = &job->transfer;
    int64_t width = transfer->width, lanes = transfer->lanes.size, count = job->hits->count;
    job->lanes_innermost = nds_lanes_interleave(transfer, NDS_DST);
    job->prefetch = nds_walk_span(&transfer->to) > nds_grain();
    /* A unit takes long runs of the lanes that lie side by side, and otherwise has about a grain.
     */
    int64_t run = job->lanes_innermost ? nds_clamp(RUN_BYTES / width, 1, lanes) : 1;
    job->batch = nds_clamp(nds_grain() / width / run, 1, nds_min(count, NDS_BATCH));
    job->batches = nds_ceil_div(count, job->batch);
    job->group = nds_clamp(nds_grain() / (2 * width + 8) / job->batch, run, lanes);
    bool shares_lines = job->lanes_innermost || !job->prefetch;
    int64_t item_cost = 2 * width + (shares_lines ? 8 : 2 * NDS_CACHE_LINE);
    nds_parallel_for(nds_ceil_div(lanes, job->group) * job->batches,
                     job->batch * (nds_hits_read_cost(job->hits) + job->group * item_cost),
                     put_batches, job);
}

/* If every hit gets the same short slice, such as a row of one scalar, this writes that slice out
 * in `buffer`. Its items can then be copied as one. */
static void spell_out_slice(nds_array *values, int axis, char *buffer) {
    int64_t items = nds_shape_size(values->ndim - axis - 1, values->shape + axis + 1);
    bool repeats = items > 1 && items * values->itemsize <= REPEATED_SLICE_BYTES;
    for (int outer = 0; outer <= axis; outer++) {
        repeats &= values->shape[outer] == 1 || values->strides[outer] == 0;
    }
    if (!repeats) {
        return;
    }
    nds_view slice;
    nds_view_init_from(&slice, values, axis + 1);
    nds_view_copy(&slice, 0, items, buffer);
    values->data = buffer;
    int64_t stride = values->itemsize;
    for (int inner = values->ndim - 1; inner > axis; stride *= values->shape[inner--]) {
        values->strides[inner] = stride;
    }
}

nds_status nds_put_masked(const nds_array *array, nds_axes axes, const nds_hits *hits,
                          const nds_array *values, nds_fault *fault) {
    NDS_REQUIRE(nds_have_like_items(array, values),
                "array and values are not valid arrays of one item size");
    NDS_REQUIRE(nds_has_axes(array, axes), "axes are out of range");
    NDS_REQUIRE(nds_hits_are_all_of(hits, nds_shape_size(axes.count, array->shape + axes.first)),
                "hits are not all those of a mask over axes");
    NDS_REQUIRE(nds_has_shape_of(values, array, axes, 1, &hits->count),
                "values does not have the shape of array with the hits' count in place of axes");
    if (values->itemsize == 0 || nds_shape_size(values->ndim, values->shape) == 0) {
        return NDS_OK;
    }
    char slice[REPEATED_SLICE_BYTES];
    nds_array source = *values;
    spell_out_slice(&source, axes.first, slice);
    put_job job;
    job.hits = hits;
    nds_transfer_init(&job.transfer, &source, (nds_axes){axes.first, 1}, array, axes);
    if (can_expand(&job.transfer, hits)) {
        int64_t block_cost = 2 * nds_min(hits->size, NDS_BLOCK_ITEMS) * job.transfer.width;
        nds_parallel_for(job.transfer.lanes.size * hits->blocks, block_cost, expand_blocks, &job);
    } else {
        put_by_positions(&job);
    }
    return NDS_OK;
}
