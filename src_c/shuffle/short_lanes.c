#include "shuffle/short_lanes.h"

#include "runtime/parallel.h"
#include "shuffle/fisher_yates.h"
#include "shuffle/long_lane.h"

enum { L1_BYTES = 16 << 10, STAGING_BYTES = 512 << 10 };

/* A unit of work is one group of lanes. */
typedef struct {
    const nds_transfer *transfer;
    nds_stream stream;
    int64_t origin;
    int64_t group;        /* how many lanes */
    int64_t staging_step; /* between lanes in the buffer, or 0 if they are not staged */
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
            job->staging_step ? (nds_grid){range.scratch, job->staging_step, width} : dst;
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

/* Lanes whose items are far apart would use one item of each cache line. So a few at a time are
 * staged: packed into a buffer, shuffled there and copied back. Returns how many lanes fit in a
 * thread's buffer, or 0 if staging would not pay. */
static int64_t lanes_to_stage(const nds_transfer *transfer, int team) {
    int64_t n = transfer->from.size, width = transfer->width;
    int64_t dst_step = nds_abs(transfer->to.dims[0].step[NDS_DST]);
    /* The buffers are small, or else take NDS_NARROW_ITEM bytes for each position between them. */
    int64_t buffer_bytes = nds_max(STAGING_BYTES, NDS_NARROW_ITEM * n / team);
    return dst_step > width && n * dst_step > L1_BYTES ? buffer_bytes / (n * width) : 0;
}

nds_status nds_shuffle_short_lanes(const nds_transfer *transfer, nds_stream stream, int64_t origin,
                                   bool is_private) {
    int64_t n = transfer->from.size, width = transfer->width, lanes = transfer->lanes.size;
    int64_t lane_bytes = n * width, lane_cost = n * (NDS_SHUFFLE_COST + width);
    int team = nds_team_size(lanes, lane_cost);
    /* So many interleaved lanes fill two cache lines. */
    int64_t side_by_side = nds_max(2 * NDS_CACHE_LINE / width, 1);
    lanes_job job = {transfer, stream, origin, nds_min(L1_BYTES, nds_grain()) / lane_bytes, 0};
    if (nds_lanes_interleave(transfer, NDS_SRC)) {
        job.group = nds_max(job.group, nds_min(side_by_side, STAGING_BYTES / lane_bytes));
    }
    /* While a lane is copied back over itself, many of its items are only in the buffer. */
    bool may_stage = is_private || transfer->src != transfer->dst;
    int64_t staged = may_stage ? lanes_to_stage(transfer, team) : 0;
    if (staged > 0) {
        job.group = nds_min(nds_max(job.group, side_by_side), staged);
        /* A spare cache line keeps lanes whose length is a power of two out of one cache set. */
        job.staging_step = lane_bytes + (lane_bytes >= 8 * NDS_CACHE_LINE ? NDS_CACHE_LINE : 0);
    }
    job.group = nds_clamp(job.group, 1, nds_ceil_div(lanes, team));
    return nds_parallel_for_with_scratch(nds_ceil_div(lanes, job.group), job.group * lane_cost,
                                         job.group * job.staging_step, shuffle_groups, &job);
}
