#include "select/gather.h"

#include "array/copy.h"
#include "array/items.h"
#include "array/pattern.h"
#include "runtime/parallel.h"
#include "select/pick.h"

enum {
    CACHED_BYTES = 256 << 10, /* lanes up to this size are taken to stay in L2 */
    STREAM_BYTES = 16 << 10,
    SLICES_AHEAD = 24,
    SHORT_RUN = 8,
    LONG_RUN = 32,
};

/* A unit of work is one batch of positions, for one group of lanes. */
typedef struct {
    const nds_transfer *transfer;
    nds_position_reader reader;
    int64_t batch;
    int64_t batches;
    int64_t group;
    bool lanes_innermost;
    bool prefetch_items;
    bool picks;
    nds_picker picker;
} gather_job;

NDS_INLINE void gather_lane(char *dst, int64_t dst_step, const char *src, int64_t src_step,
                            const int64_t *positions, int64_t n, bool prefetch, int64_t width) {
    int64_t i = 0;
    if (prefetch) {
        int64_t ahead = nds_min(nds_items_ahead(width), n);
        for (int64_t k = 0; k < ahead; k++) {
            nds_prefetch_item(src + positions[k] * src_step, width);
        }
        for (; i < n - ahead; i++) {
            nds_prefetch_item(src + positions[i + ahead] * src_step, width);
            nds_copy_item(dst + i * dst_step, src + positions[i] * src_step, width);
        }
    }
    for (; i + 4 <= n; i += 4) {
        for (int64_t k = i; k < i + 4; k++) {
            nds_copy_item(dst + k * dst_step, src + positions[k] * src_step, width);
        }
    }
    for (; i < n; i++) {
        nds_copy_item(dst + i * dst_step, src + positions[i] * src_step, width);
    }
}

/* In both grids, lines are lanes. */
NDS_INLINE void gather_grid(const gather_job *job, nds_grid dst, nds_grid src, int64_t lanes,
                            const int64_t *positions, int64_t n, int64_t width) {
    if (lanes >= SHORT_RUN && (job->lanes_innermost || n < SHORT_RUN)) {
        for (int64_t i = 0; i < n; i++) {
            nds_grid to = {dst.data + i * dst.step, 0, dst.line_step};
            nds_grid from = {src.data + positions[i] * src.step, 0, src.line_step};
            if (i + SLICES_AHEAD < n) {
                NDS_PREFETCH(src.data + positions[i + SLICES_AHEAD] * src.step);
            }
#pragma GCC unroll 4
            for (int64_t lane = 0; lane < lanes; lane++) {
                nds_copy_item(to.data + lane * to.step, from.data + lane * from.step, width);
            }
        }
        return;
    }
    bool packed = dst.step == width && src.step == width;
    for (int64_t lane = 0; lane < lanes; lane++) {
        char *to = dst.data + lane * dst.line_step;
        const char *from = src.data + lane * src.line_step;
        if (packed) {
            gather_lane(to, width, from, width, positions, n, job->prefetch_items, width);
        } else {
            gather_lane(to, dst.step, from, src.step, positions, n, job->prefetch_items, width);
        }
    }
}

static void gather_tile(const gather_job *job, nds_grid dst, nds_grid src, int64_t lanes,
                        const int64_t *positions, int64_t n) {
    int64_t width = job->transfer->width;
    nds_pattern pattern;
    if (src.line_step == 0 && lanes > 1 && !job->lanes_innermost) {
        /* Lanes that are broadcast are all alike. */
        gather_tile(job, dst, src, 1, positions, n);
        nds_grid rest = {dst.data + dst.line_step, dst.line_step, dst.step};
        nds_copy_grid(rest, (nds_grid){dst.data, 0, dst.step}, lanes - 1, n, width);
        return;
    }
    int64_t done = 0;
    if (dst.line_step == width && lanes >= LONG_RUN &&
        nds_pattern_init(&pattern, src.line_step, &(int64_t){0}, 1, 0, width)) {
        /* Each slice is a strided run. */
        for (int64_t i = 0; i < n; i++) {
            done = nds_pattern_apply(&pattern, dst.data + i * dst.step,
                                     src.data + positions[i] * src.step, lanes);
        }
    } else if (lanes >= 2 * SHORT_RUN && (dst.step == width || n == 1) &&
               dst.line_step == n * width &&
               nds_pattern_init(&pattern, src.line_step, positions, n, src.step, width)) {
        /* Each lane is a short record. */
        done = nds_pattern_apply(&pattern, dst.data, src.data, lanes);
    }
    if (done < lanes) {
        dst.data += done * dst.line_step, src.data += done * src.line_step;
        NDS_BY_WIDTH(width, gather_grid, job, dst, src, lanes - done, positions, n)
    }
}

static void gather_batch(const gather_job *job, int64_t first_lane, int64_t first, int64_t n,
                         int64_t *positions) {
    const nds_transfer *transfer = job->transfer;
    int64_t src_step = nds_walk_locate(&transfer->from, positions, n);
    int64_t dst_step = nds_walk_inner(&transfer->to).step[NDS_DST];
    nds_dim lane = nds_walk_inner(&transfer->lanes);
    int64_t end_lane = nds_min(first_lane + job->group, transfer->lanes.size);
    nds_cursor along, across;
    nds_cursor_start(&along, &transfer->to, first, first + n);
    for (nds_tile run; nds_next_run(&along, INT64_MAX, &run); positions += run.length) {
        nds_cursor_start(&across, &transfer->lanes, first_lane, end_lane);
        for (nds_tile lanes; nds_next_run(&across, INT64_MAX, &lanes);) {
            nds_grid dst = {transfer->dst + run.offset[NDS_DST] + lanes.offset[NDS_DST],
                            lane.step[NDS_DST], dst_step};
            nds_grid src = {transfer->src + lanes.offset[NDS_SRC], lane.step[NDS_SRC], src_step};
            gather_tile(job, dst, src, lanes.length, positions, run.length);
        }
    }
}

/* For a group of one lane. Returns whether every index was in range. */
static bool pick_batch(const gather_job *job, int64_t lane, int64_t first, int64_t n) {
    const nds_transfer *transfer = job->transfer;
    nds_cursor at;
    nds_cursor_start(&at, &transfer->lanes, lane, lane + 1);
    char *dst = transfer->dst + at.offset[NDS_DST] + first * transfer->width;
    return nds_pick(&job->picker, dst, transfer->src + at.offset[NDS_SRC], first, n) == n;
}

static int64_t gather_units(const void *context, nds_range range) {
    const gather_job *job = context;
    int64_t positions[NDS_BATCH + NDS_BATCH_SLACK];
    for (int64_t unit = range.first; unit < range.end; unit++) {
        int64_t first = unit % job->batches * job->batch;
        int64_t n = nds_min(job->batch, job->transfer->to.size - first);
        if (job->picks && pick_batch(job, unit / job->batches, first, n)) {
            continue;
        }
        int64_t fault = job->reader.read(job->reader.self, first, n, positions);
        if (fault != NDS_NO_FAULT) {
            return fault;
        }
        if (!nds_transfer_is_empty(job->transfer)) {
            gather_batch(job, unit / job->batches * job->group, first, n, positions);
        }
    }
    return NDS_NO_FAULT;
}

/* Where a slice is a run in both arrays, nothing is read twice, and long runs stream best. */
static int64_t lanes_per_run(const nds_transfer *transfer, int64_t width) {
    bool runs = nds_lanes_interleave(transfer, NDS_SRC) && nds_lanes_interleave(transfer, NDS_DST);
    return runs ? nds_clamp(STREAM_BYTES / width, 1, nds_walk_inner(&transfer->lanes).extent) : 1;
}

/* Enough lanes to share the cost of reading a batch and to use whole cache lines, but few enough
 * to stay in the cache from one batch to the next. */
static int64_t lanes_per_group(const nds_transfer *transfer, int64_t width) {
    int64_t longer = nds_clamp(nds_max(transfer->from.size, transfer->to.size), 1, CACHED_BYTES);
    int64_t fit =
        nds_min(nds_grain(), longer < SHORT_RUN * 4 ? 16384 : CACHED_BYTES) / width / longer;
    int64_t least = 1;
    if (nds_lanes_interleave(transfer, NDS_SRC)) {
        least = nds_max(16 * NDS_CACHE_LINE / width, lanes_per_run(transfer, width));
    } else if (nds_lanes_interleave(transfer, NDS_DST)) {
        least = NDS_CACHE_LINE / width;
    }
    return nds_max(nds_min(nds_max(fit, least), transfer->lanes.size), 1);
}

int64_t nds_gather(const nds_transfer *transfer, nds_position_reader reader) {
    return nds_gather_by_indices(transfer, reader, NULL);
}

int64_t nds_gather_by_indices(const nds_transfer *transfer, nds_position_reader reader,
                              const nds_view *indices) {
    int64_t width = nds_max(transfer->width, 1);
    gather_job job = {
        .transfer = transfer, .reader = reader, .group = lanes_per_group(transfer, width)};
    /* Lanes that lie apart share no cache lines, so each adds to the memory in use. */
    bool apart = !nds_lanes_interleave(transfer, NDS_SRC);
    int64_t span = nds_min(nds_walk_span(&transfer->from), INT32_MAX);
    job.prefetch_items = nds_needs_prefetch(span * (apart ? job.group : 1), width);
    job.lanes_innermost = nds_lanes_interleave(transfer, NDS_DST) && !(apart && job.prefetch_items);
    job.picks = indices && job.group == 1 && !nds_transfer_is_empty(transfer) &&
                transfer->to.ndim == 1 && transfer->to.dims[0].step[NDS_DST] == width &&
                nds_picker_init(&job.picker, indices, &transfer->from, width);
    int64_t item_cost =
        2 * width + (nds_walk_span(&transfer->from) > CACHED_BYTES ? NDS_CACHE_LINE : 8);
    job.batch = nds_clamp(nds_grain() / width / lanes_per_run(transfer, width), 1, NDS_BATCH);
    job.batches = nds_ceil_div(transfer->to.size, job.batch);
    int64_t groups = nds_max(nds_ceil_div(transfer->lanes.size, job.group), 1);
    int64_t unit_cost =
        nds_min(job.batch, transfer->to.size) * (reader.cost + job.group * item_cost);
    return nds_parallel_for(groups * job.batches, unit_cost, gather_units, &job);
}
