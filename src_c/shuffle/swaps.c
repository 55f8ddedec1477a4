#include "shuffle/swaps.h"

#include "array/copy.h"
#include "array/items.h"
#include "array/view.h"
#include "runtime/parallel.h"
#include "simd/integers.h"

enum { NARROWEST_STRIP = 512, GROUP_BYTES = 128 << 10, SHORT_LANE = 32 };

/* A unit of work is one strip of one group of lanes. */
typedef struct {
    const nds_transfer *transfer;
    const uint32_t *partners;
    int64_t strip;        /* in bytes */
    int64_t strips;       /* in an item */
    int64_t group;        /* how many lanes */
    bool lanes_innermost; /* each swap is made in all the group's lanes before the next */
} swap_job;

/* A batch of swaps. The two sides of each lie `own[i] * scale` and `partner[i] * scale` bytes along
 * the axis. */
typedef struct {
    int64_t n;
    int64_t scale;
    int64_t own[NDS_BATCH];
    int64_t partner[NDS_BATCH];
} swap_batch;

NDS_INLINE void swap_side_by_side(const swap_batch *batch, char *data, int64_t lanes,
                                  int64_t lane_step, int64_t width) {
    int64_t ahead = nds_items_ahead(width) / 2;
    for (int64_t i = 0, n = batch->n, scale = batch->scale; i < n; i++) {
        nds_prefetch_item(data + batch->partner[nds_min(i + ahead, n - 1)] * scale, width);
        char *own = data + batch->own[i] * scale, *partner = data + batch->partner[i] * scale;
        for (int64_t lane = 0; lane < lanes && own != partner; lane++) {
            nds_swap_items(own + lane * lane_step, partner + lane * lane_step, width);
        }
    }
}

NDS_INLINE void swap_lanes(const swap_job *job, const swap_batch *batch, char *data, int64_t lanes,
                           int64_t width) {
    int64_t lane_step = nds_walk_inner(&job->transfer->lanes).step[NDS_SRC];
    if (job->lanes_innermost || batch->n < SHORT_LANE) {
        swap_side_by_side(batch, data, lanes, lane_step, width);
        return;
    }
    for (int64_t lane = 0; lane < lanes; lane++) {
        swap_side_by_side(batch, data + lane * lane_step, 1, 0, width);
    }
}

static void read_batch(const swap_job *job, int64_t first, swap_batch *batch) {
    const nds_walk *axis = &job->transfer->from;
    int64_t n = batch->n = nds_min(NDS_BATCH, axis->size - first);
    NDS_SIMD(integers)->widen(batch->partner, (const char *)(job->partners + first), n, true, 4);
    for (int64_t i = 0; i < n; i++) {
        batch->own[i] = first + i;
    }
    nds_walk_locate(axis, batch->own, n);
    batch->scale = nds_walk_locate(axis, batch->partner, n);
}

static int64_t swap_units(const void *context, nds_range range) {
    const swap_job *job = context;
    const nds_transfer *transfer = job->transfer;
    swap_batch batch;
    for (int64_t unit = range.first; unit < range.end; unit++) {
        int64_t skipped = unit % job->strips * job->strip;
        int64_t width = nds_min(job->strip, transfer->width - skipped);
        int64_t first_lane = unit / job->strips * job->group;
        int64_t end_lane = nds_min(first_lane + job->group, transfer->lanes.size);
        for (int64_t first = 0; first < transfer->from.size; first += NDS_BATCH) {
            read_batch(job, first, &batch);
            nds_cursor cursor;
            nds_cursor_start(&cursor, &transfer->lanes, first_lane, end_lane);
            for (nds_tile lanes; nds_next_run(&cursor, INT64_MAX, &lanes);) {
                char *data = transfer->dst + lanes.offset[NDS_DST] + skipped;
                NDS_BY_WIDTH(width, swap_lanes, job, &batch, data, lanes.length)
            }
        }
    }
    return NDS_NO_FAULT;
}

int64_t nds_most_swap_threads(const nds_transfer *transfer) {
    int64_t width = transfer->width, lanes = transfer->lanes.size;
    return nds_lanes_interleave(transfer, NDS_DST) ? nds_max(lanes * width / NARROWEST_STRIP, 1)
                                                   : lanes * nds_max(width / NARROWEST_STRIP, 1);
}

void nds_swap_slices(const nds_transfer *transfer, const uint32_t *partners) {
    int64_t n = transfer->from.size, width = transfer->width, lanes = transfer->lanes.size;
    int threads = nds_team_size(n * lanes, 2 * width);
    swap_job job = {.transfer = transfer, .partners = partners};
    job.strip =
        nds_ceil_div(width, nds_clamp(width / NARROWEST_STRIP, 1, nds_ceil_div(threads, lanes)));
    job.strips = nds_ceil_div(width, job.strip);
    job.group = nds_min(n < SHORT_LANE ? GROUP_BYTES / 8 : GROUP_BYTES, nds_grain()) / (n * width);
    job.lanes_innermost = nds_lanes_interleave(transfer, NDS_DST);
    if (job.lanes_innermost) {
        job.group = nds_max(nds_ceil_div(lanes, threads), NARROWEST_STRIP / width);
    }
    job.group = nds_clamp(job.group, 1, lanes);
    nds_parallel_for(nds_ceil_div(lanes, job.group) * job.strips,
                     n * job.group * (2 * job.strip + 16), swap_units, &job);
}
