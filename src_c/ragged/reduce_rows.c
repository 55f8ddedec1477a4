/* A reduction of each row. */
#include "array/check.h"
#include "array/view.h"
#include "find/count.h"
#include "find/extremum.h"
#include "ragged/rows.h"

enum { STAGING_BYTES = 16384, ROW_BATCH = 512 };

typedef struct {
    const nds_array *values;
    nds_view view;
    nds_rows rows;
    nds_reducer *reducer;
    const nds_array *out;
    bool swap;
} reduce_job;

/* The general way: each row as an array of its own. */
static nds_status reduce_each(const void *context, int64_t first, int64_t end) {
    const reduce_job *job = context;
    nds_array items = *job->values, result = *job->out;
    nds_status status = NDS_OK;
    for (int64_t row = first; row < end && status == NDS_OK; row++) {
        nds_narrow_to(&items, job->values, job->rows.offsets[row], job->rows.offsets[row + 1]);
        nds_narrow_to(&result, job->out, row, row + 1);
        status = nds_reduce(&items, 1, job->reducer, &result);
    }
    return status;
}

static nds_status reduce_long_row(const void *job, int64_t row) {
    return reduce_each(job, row, row + 1);
}

/* For items with no inner dimensions: many rows in one call. */
static nds_status reduce_in_batches(const void *context, int64_t first, int64_t end) {
    const reduce_job *job = context;
    int64_t staging[STAGING_BYTES / 8], values[ROW_BATCH];
    int64_t room = job->view.contiguous && !job->swap ? INT64_MAX : STAGING_BYTES / job->view.width;
    for (int64_t count; first < end; first += count) {
        const int64_t *offsets = job->rows.offsets + first;
        for (count = nds_min(ROW_BATCH, end - first); offsets[count] - offsets[0] > room;) {
            count /= 2;
        }
        if (count == 0) {
            if (reduce_long_row(job, first) != NDS_OK) {
                return NDS_NO_MEMORY;
            }
            count = 1;
            continue;
        }
        int64_t n = offsets[count] - offsets[0];
        const char *items = nds_view_read(&job->view, offsets[0], n, staging);
        if (job->swap) {
            nds_simd->swap_bytes((char *)staging, items, n, job->view.width);
            items = (const char *)staging;
        }
        int64_t positions[ROW_BATCH];
        nds_partials results = {values, positions};
        job->reducer->rows(job->reducer, results, items, offsets, count);
        nds_simd->narrow(job->out->data + first * 8,
                         job->reducer->finish(job->reducer, results, count), count, 8);
    }
    return NDS_OK;
}

static nds_status reduce_rows(const nds_array *values, nds_rows rows, nds_reducer *reducer,
                              const nds_array *out, nds_fault *fault) {
    NDS_REQUIRE(nds_can_hold_indices(out, INT64_MAX), "out is not a valid int64 array");
    NDS_TRY(nds_check_row_work(values, rows, out, rows.count, fault));
    reduce_job job = {.values = values, .rows = rows, .reducer = reducer, .out = out};
    job.swap = values->swapped && reducer->needs_native_order;
    nds_view_init(&job.view, values);
    int64_t inner = nds_shape_size(values->ndim - 1, values->shape + 1);
    int64_t item_cost = 4 + inner * nds_view_cost(&job.view);
    nds_row_work work = {item_cost, 1 + 8 * nds_grain() / item_cost,
                         inner == 1 ? reduce_in_batches : reduce_each, reduce_long_row};
    return nds_for_rows(rows, &work, &job);
}

nds_status nds_ragged_count_nonzero(const nds_array *values, nds_rows rows, const nds_array *out,
                                    nds_fault *fault) {
    NDS_REQUIRE(nds_is_searchable(values), "values is not valid, or its kind is opaque");

    nds_counter counter;
    nds_counter_init(&counter, values);
    return reduce_rows(values, rows, &counter.base, out, fault);
}

nds_status nds_ragged_arg_extremum(const nds_array *values, nds_rows rows, unsigned options,
                                   const nds_array *out, bool *any_empty, nds_fault *fault) {
    NDS_REQUIRE(nds_is_ordered(values), "values is not valid, or its kind has no order");
    NDS_REQUIRE(options <= (NDS_MAXIMUM | NDS_SKIP_NAN), "options are not valid");

    nds_extremum extremum;
    nds_extremum_init(&extremum, values, options);
    nds_status status = reduce_rows(values, rows, &extremum.base, out, fault);
    if (any_empty) {
        *any_empty = extremum.any_empty;
    }
    return status;
}
