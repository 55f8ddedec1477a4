/* Lanes that are longer than a batch. Each is filtered, batch by batch, into a list of candidates.
 * Interleaved lanes are read together, as a group. Threads share out the groups. If those are too
 * few, they share out each group's items in parts, and then the sort of what the parts kept. */
#include "array/items.h"
#include "order/arena.h"
#include "order/lanes.h"
#include "runtime/memory.h"
#include "simd/integers.h"

enum { MOST_LANES = 64, TILE_BYTES = 256 << 10, GROUP_ENTRIES = 1 << 20 };
enum { PARTS_PER_THREAD = 2, GROUPS_PER_THREAD = 4, RESULT_BATCH = 512, RESULT_COST = 32 };

typedef struct {
    const nds_lanes_job *job;
    int64_t lanes; /* in a group */
    int64_t batch;
    int64_t parts;
    int64_t part_size;
    int64_t capacity; /* of each list */
    nds_sample_plan sample;
} grouping;

typedef struct {
    const grouping *plan;
    char *data; /* the first lane */
    int64_t lanes;
    nds_candidates *lists; /* [lane][part] */
    nds_entries entries;   /* [lane][part][capacity] */
    nds_entries spare;     /* [part][capacity] */
    int64_t *counts;       /* from here on, each array has a section for each part */
    char *keys;
    char *tile;
    nds_sorter sampler;
} group;

static int64_t tile_row_bytes(const grouping *plan) {
    /* The spare cache line keeps the rows from competing for one cache set. */
    return plan->batch * plan->job->keying.width + NDS_CACHE_LINE;
}

static group claim_group(nds_arena *arena, const grouping *plan) {
    const nds_key_loops *loops = plan->job->keying.loops;
    int64_t parts = plan->parts, lists = plan->lanes * parts;
    group own = {.plan = plan};
    own.lists = nds_claim(arena, lists * (int64_t)sizeof *own.lists, 1);
    own.entries = nds_claim_entries(arena, lists * plan->capacity, loops->width);
    own.spare = nds_claim_entries(arena, parts * plan->capacity, loops->width);
    own.counts = nds_claim(arena, parts * nds_sort_counts(plan->capacity), sizeof *own.counts);
    own.keys = nds_claim(arena, parts * (plan->batch + NDS_FILTERED_KEYS), loops->width);
    own.tile =
        nds_claim(arena, nds_lanes_are_packed(plan->job) ? 0 : lists * tile_row_bytes(plan), 1);
    own.sampler = nds_claim_sorter(arena, loops, plan->sample.size);
    return own;
}

NDS_INLINE void gather(char *out, int64_t out_step, const char *lane, const int64_t *offsets,
                       int64_t scale, int64_t n, int64_t width) {
    for (int64_t i = 0; i < n; i++) {
        nds_copy_item(out + i * out_step, lane + offsets[i] * scale, width);
    }
}

/* Copies the items at `positions`, which it overwrites. */
static void fetch_items(const nds_lanes_job *job, char *out, int64_t out_step, const char *lane,
                        int64_t *positions, int64_t n) {
    int64_t scale = nds_walk_locate(&job->items, positions, n);
    NDS_BY_WIDTH(job->keying.width, gather, out, out_step, lane, positions, scale, n)
}

static char *lane_data(const group *own, int64_t lane) {
    return own->data + lane * nds_walk_inner(&own->plan->job->lanes).step[NDS_SRC];
}

static int64_t guess_limit(const group *own, int64_t lane) {
    const nds_lanes_job *job = own->plan->job;
    nds_sample_plan sample = own->plan->sample;
    if (sample.size == 0) {
        return job->keying.loops->highest_key;
    }
    char *items = own->sampler.spare.keys;
    int64_t positions[RESULT_BATCH], width = job->keying.width;
    for (int64_t first = 0; first < sample.size; first += RESULT_BATCH) {
        int64_t n = nds_min(RESULT_BATCH, sample.size - first);
        for (int64_t i = 0; i < n; i++) {
            positions[i] = nds_sampled_position(sample, first + i);
        }
        fetch_items(job, items + first * width, width, lane_data(own, lane), positions, n);
    }
    nds_make_keys(&job->keying, own->sampler.entries.keys, items, sample.size);
    return nds_guess_limit(&own->sampler, sample);
}

static void start_lists(const group *own, int64_t lane, int64_t limit) {
    const grouping *plan = own->plan;
    const nds_key_loops *loops = plan->job->keying.loops;
    for (int64_t part = 0, list = lane * plan->parts; part < plan->parts; part++, list++) {
        nds_sorter sorter = {loops,
                             nds_entries_from(own->entries, list * plan->capacity, loops->width),
                             nds_entries_from(own->spare, part * plan->capacity, loops->width),
                             own->counts + part * nds_sort_counts(plan->capacity)};
        own->lists[list] = (nds_candidates){sorter, plan->job->k, 0, limit, false};
    }
}

static void filter_part(const group *own, int64_t part) {
    const grouping *plan = own->plan;
    const nds_lanes_job *job = plan->job;
    int64_t width = job->keying.width, row_bytes = tile_row_bytes(plan);
    char *keys = own->keys + part * (plan->batch + NDS_FILTERED_KEYS) * job->keying.loops->width;
    int64_t first = part * plan->part_size;
    int64_t end = first + nds_min(plan->part_size, job->items.size - first);
    for (int64_t n, open = own->lanes; first < end && open > 0; first += n) {
        n = nds_min(plan->batch, end - first);
        nds_grid tile = {own->data, 0, width};
        if (nds_lanes_are_packed(job)) {
            tile.data += first * width;
            tile.line_step = nds_walk_inner(&job->lanes).step[NDS_SRC];
        } else {
            tile = (nds_grid){own->tile + part * plan->lanes * row_bytes, row_bytes, width};
            nds_read_lanes(job, tile, own->data, own->lanes, first, n);
        }
        open = 0;
        for (int64_t lane = 0; lane < own->lanes; lane++) {
            nds_candidates *list = &own->lists[lane * plan->parts + part];
            const char *items = tile.data + lane * tile.line_step;
            if (!list->closed && nds_make_keys(&job->keying, keys, items, n) <= list->limit) {
                nds_add_candidates(list, &job->keying, keys, n, first);
            }
            open += !list->closed;
        }
    }
}

static int64_t filter_parts(const void *own, nds_range range) {
    for (int64_t part = range.first; part < range.end; part++) {
        filter_part(own, part);
    }
    return NDS_NO_FAULT;
}

/* A group of only one part stays on this thread. */
static void filter_group(const group *own) {
    int64_t parts = own->plan->parts;
    nds_parallel_for(parts, own->lanes * nds_lane_cost(own->plan->job) / parts, filter_parts, own);
}

/* Lays what the parts kept end to end, and returns how much that is. */
static int64_t join_parts(const group *own, int64_t lane) {
    const nds_candidates *lists = own->lists + lane * own->plan->parts;
    int64_t width = lists->sorter.loops->width, count = 0;
    for (int64_t part = 0; part < own->plan->parts; part++) {
        nds_move_entries(nds_entries_from(lists->sorter.entries, count, width),
                         lists[part].sorter.entries, lists[part].count, width);
        count += lists[part].count;
    }
    return count;
}

typedef struct {
    const nds_lanes_job *job;
    const char *lane;
    const char *positions;
    int64_t first_result;
} results_job;

static int64_t write_results(const void *context, nds_range range) {
    const results_job *results = context;
    const nds_lanes_job *job = results->job;
    int64_t width = job->keying.width, key_width = job->keying.loops->width;
    int64_t positions[RESULT_BATCH];
    for (int64_t first = range.first; first < range.end; first += RESULT_BATCH) {
        int64_t n = nds_min(RESULT_BATCH, range.end - first);
        int64_t at = results->first_result + first * job->result_step;
        NDS_SIMD(integers)->widen(positions, results->positions + first * key_width, n, true,
                                  key_width);
        nds_copy_grid((nds_grid){job->indices + at * 8, 0, job->result_step * 8},
                      (nds_grid){(char *)positions, 0, 8}, 1, n, 8);
        if (job->values) {
            fetch_items(job, job->values + at * width, job->result_step * width, results->lane,
                        positions, n);
        }
    }
    return NDS_NO_FAULT;
}

static nds_status finish_lane(const group *own, int64_t lane, int64_t first_result) {
    const nds_lanes_job *job = own->plan->job;
    nds_candidates *lists = own->lists + lane * own->plan->parts;
    int64_t count = join_parts(own, lane);
    if (count < job->k) {
        /* The sampled limit was too strict, so the lane is read again without one. */
        group alone = *own;
        alone.data = lane_data(own, lane), alone.lanes = 1, alone.lists = lists;
        start_lists(own, lane, job->keying.loops->highest_key);
        filter_group(&alone);
        count = join_parts(own, lane);
    }
    results_job results = {job, lane_data(own, lane), lists->sorter.entries.positions,
                           first_result};
    if (own->plan->parts == 1) {
        nds_sort_first(&lists->sorter, count, job->k);
        write_results(&results, (nds_range){0, job->k, NULL});
    } else {
        NDS_TRY(nds_sort_first_in_parallel(&lists->sorter, count, job->k));
        nds_parallel_for(job->k, RESULT_COST, write_results, &results);
    }
    return NDS_OK;
}

/* Only the parallel sort can fail, so this always succeeds if a group has one part. */
static nds_status search_groups(const grouping *plan, nds_range range) {
    const nds_lanes_job *job = plan->job;
    group own = claim_group(&(nds_arena){range.scratch, 0}, plan);
    nds_cursor cursor;
    nds_cursor_start(&cursor, &job->lanes, range.first * plan->lanes,
                     nds_min(range.end * plan->lanes, job->lanes.size));
    for (nds_tile run; nds_next_run(&cursor, plan->lanes, &run);) {
        own.data = job->data + run.offset[NDS_SRC];
        own.lanes = run.length;
        for (int64_t lane = 0; lane < own.lanes; lane++) {
            start_lists(&own, lane, guess_limit(&own, lane));
        }
        filter_group(&own);
        for (int64_t lane = 0; lane < own.lanes; lane++) {
            int64_t result = run.offset[NDS_DST] + lane * nds_walk_inner(&job->lanes).step[NDS_DST];
            NDS_TRY(finish_lane(&own, lane, result));
        }
    }
    return NDS_OK;
}

static int64_t search_whole_groups(const void *plan, nds_range range) {
    search_groups(plan, range);
    return NDS_NO_FAULT;
}

nds_status nds_best_of_long_lanes(const nds_lanes_job *job) {
    int64_t n = job->items.size, width = job->keying.width;
    grouping plan = {job,
                     1,
                     NDS_KEY_BATCH,
                     1,
                     n,
                     nds_candidates_capacity(n, job->k),
                     nds_plan_sample(n, job->k)};
    if (nds_lanes_are_interleaved(job)) {
        int64_t most = nds_min(nds_walk_inner(&job->lanes).extent, MOST_LANES);
        plan.lanes = nds_clamp(GROUP_ENTRIES / plan.capacity, 1, most);
        plan.batch = nds_min(NDS_KEY_BATCH, TILE_BYTES / (plan.lanes * width));
    }
    int64_t groups = nds_ceil_div(job->lanes.size, plan.lanes);
    int64_t cost = plan.lanes * nds_lane_cost(job);
    int team = job->threaded ? nds_team_size(2, cost / 2) : 1;
    if (team > 1 && groups < GROUPS_PER_THREAD * team) {
        plan.part_size = nds_max(nds_ceil_div(n, PARTS_PER_THREAD * team), NDS_KEY_BATCH);
        plan.parts = nds_ceil_div(n, plan.part_size);
        plan.capacity = nds_candidates_capacity(plan.part_size, job->k);
    }
    nds_arena arena = {NULL, 0};
    claim_group(&arena, &plan);
    if (plan.parts == 1) {
        return nds_for_lanes(job, groups, cost, arena.used, search_whole_groups, &plan);
    }
    char *scratch = nds_allocate(arena.used, 1);
    nds_status status =
        scratch ? search_groups(&plan, (nds_range){0, groups, scratch}) : NDS_NO_MEMORY;
    nds_free(scratch);
    return status;
}
