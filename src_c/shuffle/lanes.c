#include "shuffle/lanes.h"

#include "runtime/parallel.h"
#include "shuffle/fisher_yates.h"
#include "shuffle/order.h"

enum { L1_BYTES = 16 << 10, STAGING_BYTES = 512 << 10 };

/* A unit of work is one group of lanes. */
typedef struct {
    const nds_transfer *transfer;
    nds_stream stream;
    int64_t origin;
    int64_t group;
    int64_t staging_pitch; /* 0 if lanes are shuffled where they land */
} lanes_job;

/* Lines are lanes. The inner loop follows whichever way `strided` is more closely packed. */
static void copy_lanes(nds_grid dst, nds_grid src, nds_grid strided, int64_t lanes, int64_t n,
                       int64_t width) {
    if (lanes > 1 && nds_abs(strided.line_step) < nds_abs(strided.step)) {
        nds_copy_grid(nds_transposed(dst), nds_transposed(src), n, lanes, width);
    } else {
        nds_copy_grid(dst, src, lanes, n, width);
    }
}

static int64_t shuffle_groups(const void *context, nds_range range) {
    const lanes_job *job = context;
    const nds_transfer *transfer = job->transfer;
    int64_t n = transfer->from.size, width = transfer->width;
    int64_t lane = range.first * job->group;
    int64_t end_lane = nds_min(range.end * job->group, transfer->lanes.size);
    nds_dim across = nds_walk_inner(&transfer->lanes);
    nds_draws draws;
    nds_draws_init(&draws, job->stream, NDS_FOR_PARTNERS, job->origin + end_lane * n);
    nds_cursor cursor;
    nds_cursor_start(&cursor, &transfer->lanes, lane, end_lane);
    for (nds_tile run; nds_next_run(&cursor, job->group, &run); lane += run.length) {
        nds_grid src = {transfer->src + run.offset[NDS_SRC], across.step[NDS_SRC],
                        transfer->from.dims[0].step[NDS_SRC]};
        nds_grid dst = {transfer->dst + run.offset[NDS_DST], across.step[NDS_DST],
                        transfer->to.dims[0].step[NDS_DST]};
        nds_grid work =
            job->staging_pitch ? (nds_grid){range.scratch, job->staging_pitch, width} : dst;
        if (work.data != src.data) {
            copy_lanes(work, src, src, run.length, n, width);
        }
        nds_fisher_yates(&draws, job->origin + lane * n, work, run.length, n, width);
        if (work.data != dst.data) {
            copy_lanes(dst, work, dst, run.length, n, width);
        }
    }
    return NDS_NO_FAULT;
}

/* Lanes whose items are far apart would use one item of each cache line, so a few at a time are
 * packed into a buffer: within a small one per thread, or NDS_NARROW_ITEM bytes per position. */
static nds_status shuffle_short_lanes(const nds_transfer *transfer, nds_stream stream,
                                      int64_t origin) {
    int64_t n = transfer->from.size, width = transfer->width, lanes = transfer->lanes.size;
    int64_t lane_cost = n * (NDS_SHUFFLE_COST + width);
    int64_t per_line = nds_max(2 * NDS_CACHE_LINE / width, 1);
    lanes_job job = {transfer, stream, origin, nds_min(L1_BYTES, nds_grain()) / (n * width), 0};
    if (nds_lanes_interleave(transfer, NDS_SRC)) {
        job.group = nds_max(job.group, nds_min(per_line, STAGING_BYTES / (n * width)));
    }
    int64_t dst_step = nds_abs(transfer->to.dims[0].step[NDS_DST]);
    if (dst_step > width && n * dst_step > L1_BYTES) {
        int64_t room =
            nds_max(STAGING_BYTES, NDS_NARROW_ITEM * n / nds_team_size(lanes, lane_cost));
        int64_t fit = room / (n * width);
        if (fit > 0) {
            job.group = nds_min(nds_max(job.group, per_line), fit);
            /* The spare line keeps a power-of-two length from mapping all lanes to one cache set.
             */
            job.staging_pitch = n * width + (n * width >= 8 * NDS_CACHE_LINE ? NDS_CACHE_LINE : 0);
        }
    }
    job.group = nds_clamp(job.group, 1, nds_ceil_div(lanes, nds_team_size(lanes, lane_cost)));
    return nds_parallel_for_with_scratch(nds_ceil_div(lanes, job.group), job.group * lane_cost,
                                         job.group * job.staging_pitch, shuffle_groups, &job);
}

static nds_status shuffle_long_wide_lanes(const nds_transfer *transfer, nds_stream stream,
                                          int64_t origin) {
    int64_t n = transfer->from.size;
    nds_order order;
    if (nds_order_init(&order, stream, n, transfer->src == transfer->dst) != NDS_OK) {
        return NDS_NO_MEMORY;
    }
    nds_transfer one_lane = *transfer;
    nds_walk_init(&one_lane.lanes);
    nds_cursor cursor;
    nds_cursor_start(&cursor, &transfer->lanes, 0, transfer->lanes.size);
    for (nds_tile run; nds_next_run(&cursor, 1, &run); origin += n) {
        one_lane.src = transfer->src + run.offset[NDS_SRC];
        one_lane.dst = transfer->dst + run.offset[NDS_DST];
        nds_order_apply(&order, origin, &one_lane);
    }
    nds_order_free(&order);
    return NDS_OK;
}

nds_status nds_shuffle_lanes(const nds_transfer *transfer, nds_stream stream, int64_t origin) {
    if (transfer->from.size <= NDS_ONE_BUCKET) {
        return shuffle_short_lanes(transfer, stream, origin);
    }
    bool direct = transfer->src == transfer->dst ? transfer->width < NDS_SMALL_SLICE
                                                 : transfer->width <= NDS_NARROW_ITEM;
    return direct ? nds_shuffle_long_lanes(transfer, stream, origin, transfer->from.size)
                  : shuffle_long_wide_lanes(transfer, stream, origin);
}
