/* Lanes of up to NDS_KEY_BATCH items. A tile is the lanes that are read together, and whose results
 * are written together. batch.c searches a tile in batches of as many lanes as it can hold. */
#include "order/batch.h"
#include "order/lanes.h"

enum { MOST_LANES = 256, INTERLEAVED_LANES = 64, TILE_BYTES = 256 << 10 };

typedef struct {
    const nds_lanes_job *job;
    int64_t batch; /* in lanes, like `tile` */
    int64_t tile;
    bool in_place; /* a tile's items are contiguous as they lie */
    int64_t offsets[MOST_LANES + 1];
    int64_t best[MOST_LANES + 1];
} tiling;

typedef struct {
    nds_batcher batcher;
    char *items;
    char *values;
    int64_t *indices;
} buffers;

static buffers claim_buffers(nds_arena *arena, const tiling *plan) {
    const nds_lanes_job *job = plan->job;
    int64_t n = job->items.size, width = job->keying.width;
    buffers own = {.batcher = nds_claim_batcher(arena, &job->keying, plan->batch * n, n)};
    own.items = nds_claim(arena, plan->in_place ? 0 : plan->tile * n, width);
    own.values = nds_claim(arena, plan->tile * job->k, width);
    own.indices = nds_claim(arena, plan->tile * job->k + NDS_FEW_KEYS, sizeof *own.indices);
    return own;
}

static int64_t search_tiles(const void *context, nds_range range) {
    const tiling *plan = context;
    const nds_lanes_job *job = plan->job;
    buffers own = claim_buffers(&(nds_arena){range.scratch, 0}, plan);
    int64_t n = job->items.size, k = job->k, width = job->keying.width;
    nds_cursor cursor;
    nds_cursor_start(&cursor, &job->lanes, range.first * plan->tile,
                     nds_min(range.end * plan->tile, job->lanes.size));
    for (nds_tile run; nds_next_run(&cursor, plan->tile, &run);) {
        char *items = job->data + run.offset[NDS_SRC];
        if (!plan->in_place) {
            nds_read_lanes(job, (nds_grid){own.items, n * width, width}, items, run.length, 0, n);
            items = own.items;
        }
        for (int64_t lane = 0; lane < run.length; lane += plan->batch) {
            nds_rows rows = {plan->offsets, nds_min(plan->batch, run.length - lane)};
            nds_best_of_batch(&own.batcher, items + lane * n * width, rows, plan->best,
                              job->values ? own.values + lane * k * width : NULL,
                              own.indices + lane * k);
        }
        nds_write_lanes(job, job->indices, run, (nds_grid){(char *)own.indices, k * 8, 8}, 8);
        if (job->values) {
            nds_write_lanes(job, job->values, run, (nds_grid){own.values, k * width, width}, width);
        }
    }
    return NDS_NO_FAULT;
}

nds_status nds_best_of_short_lanes(const nds_lanes_job *job) {
    int64_t n = job->items.size, width = job->keying.width;
    nds_dim lanes = nds_walk_inner(&job->lanes);
    tiling plan;
    plan.job = job;
    plan.tile = plan.batch = nds_min(NDS_KEY_BATCH / n, nds_min(lanes.extent, MOST_LANES));
    if (nds_lanes_are_interleaved(job) || job->result_step > 1) {
        /* A tile takes enough lanes to use whole cache lines. */
        int64_t fitting = TILE_BYTES / (n * width + job->k * width) / 8 * 8;
        plan.tile = nds_clamp(nds_min(fitting, INTERLEAVED_LANES), plan.batch, lanes.extent);
    }
    plan.in_place =
        nds_lanes_are_packed(job) && (plan.tile == 1 || lanes.step[NDS_SRC] == n * width);
    for (int64_t lane = 0; lane <= plan.batch; lane++) {
        plan.offsets[lane] = lane * n;
        plan.best[lane] = lane * job->k;
    }
    nds_arena arena = {NULL, 0};
    claim_buffers(&arena, &plan);
    return nds_for_lanes(job, nds_ceil_div(job->lanes.size, plan.tile),
                         plan.tile * nds_lane_cost(job), arena.used, search_tiles, &plan);
}
