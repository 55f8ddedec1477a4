/* A few results from each of many short lanes. The lanes become the columns of a table, so that a
 * vector holds one item from each of several, and no branch depends on the items. */
#include "array/items.h"
#include "order/arena.h"
#include "order/lanes.h"

/* MOST_STEPS limits a lane's comparisons: its length times k, with k rounded up to a power of 2. */
enum { MOST_STEPS = 1024, LONGEST = 256, MOST_COLUMNS = 512, INTERLEAVED_BYTES = 512 };
enum { TABLE_ITEMS = 32768 };

typedef struct {
    const nds_lanes_job *job;
    int64_t columns;
} table_plan;

typedef struct {
    char *items;
    char *keys;
    char *values;
    int64_t *indices;
} tables;

static tables claim_tables(nds_arena *arena, const table_plan *plan) {
    const nds_lanes_job *job = plan->job;
    int64_t items = job->items.size * plan->columns, results = job->k * plan->columns;
    tables own = {.items = nds_claim(arena, items, job->keying.width)};
    own.keys = nds_claim(arena, items, job->keying.loops->width);
    own.values = nds_claim(arena, results, job->keying.width);
    own.indices = nds_claim(arena, results, sizeof *own.indices);
    return own;
}

NDS_INLINE void fetch_values(tables own, int64_t k, int64_t columns, int64_t width) {
    for (int64_t first = 0; first < k * columns; first += columns) {
#pragma GCC unroll 4
        for (int64_t i = 0; i < columns; i++) {
            nds_copy_item(own.values + (first + i) * width,
                          own.items + (own.indices[first + i] * columns + i) * width, width);
        }
    }
}

static int64_t whole_groups(int64_t columns) {
    return nds_ceil_div(columns, NDS_COLUMN_GROUP) * NDS_COLUMN_GROUP;
}

static int64_t search_tables(const void *context, nds_range range) {
    const table_plan *plan = context;
    const nds_lanes_job *job = plan->job;
    const nds_key_loops *loops = job->keying.loops;
    tables own = claim_tables(&(nds_arena){range.scratch, 0}, plan);
    int64_t n = job->items.size, width = job->keying.width;
    int64_t lane_step = nds_walk_inner(&job->lanes).step[NDS_SRC];
    nds_cursor cursor;
    nds_cursor_start(&cursor, &job->lanes, range.first * plan->columns,
                     nds_min(range.end * plan->columns, job->lanes.size));
    for (nds_tile run; nds_next_run(&cursor, plan->columns, &run);) {
        /* Columns past the run hold whatever was there, and their results are dropped. */
        int64_t columns = whole_groups(run.length), row_bytes = columns * width;
        char *lanes = job->data + run.offset[NDS_SRC];
        nds_read_lanes(job, (nds_grid){own.items, width, row_bytes}, lanes, run.length, 0, n);
        for (int64_t first = 0; first < n * columns; first += NDS_KEY_BATCH) {
            nds_make_keys(&job->keying, own.keys + first * loops->width, own.items + first * width,
                          nds_min(NDS_KEY_BATCH, n * columns - first));
        }
        if (nds_lanes_are_packed(job) && lane_step == n * width) {
            nds_prefetch_span(lanes, run.length * lane_step, run.length * lane_step);
        }
        loops->best_of_columns(own.indices, own.keys, n, columns, job->k);
        nds_write_lanes(job, job->indices, run, (nds_grid){(char *)own.indices, 8, columns * 8}, 8);
        if (job->values) {
            NDS_BY_WIDTH(width, fetch_values, own, job->k, columns)
            nds_write_lanes(job, job->values, run, (nds_grid){own.values, width, row_bytes}, width);
        }
    }
    return NDS_NO_FAULT;
}

bool nds_suits_columns(const nds_lanes_job *job) {
    return job->k <= NDS_COLUMN_BEST && job->items.size <= LONGEST &&
           job->items.size << nds_ceil_log2((uint64_t)job->k) <= MOST_STEPS &&
           nds_walk_inner(&job->lanes).extent >= NDS_COLUMN_GROUP;
}

nds_status nds_best_of_columns(const nds_lanes_job *job) {
    int64_t n = job->items.size, columns = nds_min(NDS_KEY_BATCH / n, MOST_COLUMNS);
    if (nds_lanes_are_interleaved(job)) {
        int64_t wanted = INTERLEAVED_BYTES / job->keying.width;
        columns = nds_max(columns, nds_min(wanted, TABLE_ITEMS / n));
    }
    table_plan plan = {job, whole_groups(nds_min(columns, nds_walk_inner(&job->lanes).extent))};
    nds_arena arena = {NULL, 0};
    claim_tables(&arena, &plan);
    return nds_for_lanes(job, nds_ceil_div(job->lanes.size, plan.columns),
                         plan.columns * (n * (8 + job->k) + 16 * job->k), arena.used, search_tables,
                         &plan);
}
