/* The best items of each row. Short rows go in batches, and a long one as a dense array. */
#include "order/top_k.h"
#include "array/check.h"
#include "order/batch.h"
#include "ragged/rows.h"
#include "runtime/memory.h"

typedef struct {
    const nds_array *items;
    nds_rows rows;
    const int64_t *best;
    bool largest;
    char *values;
    char *indices;
    nds_keying keying; /* for rows that fit in a batch */
    nds_walk inner;
} rows_job;

/* A row that is too long for a batch is an array of its own. */
static nds_status search_row(const rows_job *job, int64_t row, bool threaded) {
    int64_t k = job->best[row + 1] - job->best[row], result = job->best[row] * job->inner.size;
    if (k == 0) {
        return NDS_OK;
    }
    nds_array items = *job->items;
    nds_narrow_to(&items, job->items, job->rows.offsets[row], job->rows.offsets[row + 1]);
    nds_lanes_job lanes;
    nds_lanes_job_init(&lanes, &items, 1, k, job->largest,
                       job->values ? job->values + result * items.itemsize : NULL,
                       job->indices + result * 8);
    lanes.threaded = threaded;
    return nds_best_of_lanes(&lanes);
}

static nds_status search_long_row(const void *job, int64_t row) {
    return search_row(job, row, true);
}

typedef struct {
    nds_batcher batcher;
    char *items;
    char *values;
    int64_t *indices;
} row_buffers;

static row_buffers claim_buffers(nds_arena *arena, const rows_job *job, int64_t items) {
    row_buffers own = {.batcher = nds_claim_batcher(arena, &job->keying, items, items)};
    own.items = nds_claim(arena, items, job->items->itemsize);
    own.values = job->values ? nds_claim(arena, items, job->items->itemsize) : NULL;
    own.indices = nds_claim(arena, items + NDS_FEW_KEYS, sizeof *own.indices);
    return own;
}

static void write_column(const rows_job *job, char *out, int64_t first, void *results, int64_t n,
                         int64_t width) {
    nds_copy_grid((nds_grid){out + first * width, 0, job->inner.size * width},
                  (nds_grid){results, 0, width}, 1, n, width);
}

/* One inner element at a time, so that the rows are as many as they are without any. */
static void search_batch(const rows_job *job, const row_buffers *own, int64_t row, int64_t count) {
    nds_rows rows = {job->rows.offsets + row, count};
    const int64_t *best = job->best + row;
    int64_t width = job->items->itemsize, step = job->items->strides[0];
    int64_t n = rows.offsets[count] - rows.offsets[0], results = best[count] - best[0];
    nds_cursor cursor;
    nds_cursor_start(&cursor, &job->inner, 0, results > 0 ? job->inner.size : 0);
    nds_tile element;
    for (int64_t at = best[0] * job->inner.size; nds_next_run(&cursor, 1, &element); at++) {
        char *items = job->items->data + rows.offsets[0] * step + element.offset[NDS_SRC];
        if (step != width) {
            nds_copy_grid((nds_grid){own->items, 0, width}, (nds_grid){items, 0, step}, 1, n,
                          width);
            items = own->items;
        }
        nds_best_of_batch(&own->batcher, items, rows, best, own->values, own->indices);
        write_column(job, job->indices, at, own->indices, results, sizeof *own->indices);
        if (job->values) {
            write_column(job, job->values, at, own->values, results, width);
        }
    }
}

static nds_status search_short_rows(const void *context, int64_t row, int64_t end) {
    enum { MANY_ELEMENTS = 16 };
    const rows_job *job = context;
    const int64_t *offsets = job->rows.offsets;
    int64_t batch = nds_min(offsets[end] - offsets[row], NDS_KEY_BATCH);
    nds_arena arena = {NULL, 0};
    claim_buffers(&arena, job, batch);
    arena = (nds_arena){nds_allocate(arena.used, 1), 0};
    row_buffers own = claim_buffers(&arena, job, batch);
    nds_status status = arena.block ? NDS_OK : NDS_NO_MEMORY;
    for (int64_t count; row < end && status == NDS_OK; row += nds_max(count, 1)) {
        nds_rows ahead = {offsets + row, nds_min(end - row, NDS_KEY_BATCH)};
        /* With many inner elements, a row has lanes enough of its own. No batch takes complex128.
         */
        bool batched = job->inner.size < MANY_ELEMENTS && job->keying.width <= 8;
        count = batched ? nds_row_of(ahead, offsets[row] + batch) : 0;
        if (count > 0) {
            search_batch(job, &own, row, count);
        } else {
            status = search_row(job, row, false);
        }
    }
    nds_free(arena.block);
    return status;
}

static int64_t find_excess(const void *context, nds_range range) {
    const rows_job *job = context;
    const int64_t *offsets = job->rows.offsets, *best = job->best;
    for (int64_t row = range.first; row < range.end; row++) {
        if (best[row + 1] - best[row] > offsets[row + 1] - offsets[row]) {
            return row;
        }
    }
    return NDS_NO_FAULT;
}

nds_status nds_ragged_top_k(const nds_array *items, nds_rows rows, bool largest, nds_rows best,
                            const nds_array *values, const nds_array *indices, nds_fault *fault) {
    NDS_TRY(nds_check_top_k(items, values, indices, fault));
    NDS_REQUIRE(indices->ndim > 0 && best.count == rows.count,
                "indices has no axis, or best and rows differ in count");
    int64_t results = indices->shape[0];
    NDS_TRY(nds_check_row_work(items, rows, indices, results, fault));
    rows_job job = {.items = items, .rows = rows, .best = best.offsets, .largest = largest};
    if (best.offsets != rows.offsets || results != items->shape[0]) {
        NDS_TRY(nds_check_rows(best, results, fault));
        NDS_REQUIRE(nds_parallel_for(rows.count, 16, find_excess, &job) == NDS_NO_FAULT,
                    "a row of best is longer than the one it comes from");
    }
    job.values = values ? values->data : NULL;
    job.indices = indices->data;
    job.keying = nds_keying_for(items, largest, NDS_KEY_BATCH);
    nds_walk_axes(&job.inner, items, (nds_axes){1, items->ndim - 1});
    if (results == 0 || job.inner.size == 0) {
        return NDS_OK;
    }
    int64_t item_cost = nds_min(job.inner.size, INT32_MAX) * (8 + 24 / (items->shape[0] / results));
    /* Whole rows on one thread each are quicker, until one is a large share of the work. */
    int64_t long_from =
        nds_max(8 * nds_grain() / item_cost, items->shape[0] / (4 * nds_get_num_threads()));
    nds_row_work work = {item_cost, 1 + long_from, search_short_rows, search_long_row};
    return nds_for_rows(rows, &work, &job);
}
