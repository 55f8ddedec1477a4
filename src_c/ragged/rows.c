#include "ragged/rows.h"

/* A row weighs as much as so many items, so that empty rows are shared out too. */
enum { ROW_WEIGHT = 8 };
/* The parallel loop returns the lowest fault. So a body reports its first long row as a fault, and
 * a failure as a number below every row. */
enum { FAILED = -1 };

typedef struct {
    nds_rows rows;
    const nds_row_work *work;
    const void *job;
} rows_job;

static int64_t next_long_row(const rows_job *self, int64_t row, int64_t end) {
    const int64_t *offsets = self->rows.offsets, long_from = self->work->long_from;
    if (offsets[end] - offsets[row] < long_from) {
        return end;
    }
    while (row < end && offsets[row + 1] - offsets[row] < long_from) {
        row++;
    }
    return row;
}

static int64_t run_short_rows(const void *context, nds_range range) {
    const rows_job *self = context;
    int64_t end = nds_last_row_by(self->rows, ROW_WEIGHT, range.end);
    int64_t first_long = NDS_NO_FAULT;
    for (int64_t row = nds_last_row_by(self->rows, ROW_WEIGHT, range.first), stop; row < end;
         row = stop + 1) {
        stop = next_long_row(self, row, end);
        if (stop > row && self->work->short_rows(self->job, row, stop) != NDS_OK) {
            return FAILED;
        }
        first_long = stop < end ? nds_min(first_long, stop) : first_long;
    }
    return first_long;
}

nds_status nds_for_rows(nds_rows rows, const nds_row_work *work, const void *job) {
    rows_job self = {rows, work, job};
    int64_t weight = rows.offsets[rows.count] + ROW_WEIGHT * rows.count;
    int64_t row = nds_parallel_for(weight, work->item_cost, run_short_rows, &self);
    nds_status status = row == FAILED ? NDS_NO_MEMORY : NDS_OK;
    for (; status == NDS_OK && row < rows.count; row = next_long_row(&self, row + 1, rows.count)) {
        status = work->long_row(job, row);
    }
    return status;
}

enum { MOST_PARTS = 512, PARTS_PER_THREAD = 4 };

typedef struct {
    const nds_length_sums *sums;
    const void *job;
    int64_t count;
    int64_t part_rows;
    /* The first loop writes each part's total. The caller then replaces the totals by their running
     * sum, which the second loop only reads. */
    uint64_t *before;
} prefix_job;

static int64_t total_parts(const void *context, nds_range parts) {
    const prefix_job *self = context;
    for (int64_t part = parts.first; part < parts.end; part++) {
        int64_t first = part * self->part_rows;
        self->before[part] =
            self->sums->total(self->job, first, nds_min(first + self->part_rows, self->count));
    }
    return NDS_NO_FAULT;
}

static int64_t write_parts(const void *context, nds_range parts) {
    const prefix_job *self = context;
    /* A sum can only have wrapped after a bad row, and the part that holds that row reports it. */
    return self->sums->write(self->job, parts.first * self->part_rows,
                             nds_min(parts.end * self->part_rows, self->count),
                             (int64_t)(self->before[parts.first] & INT64_MAX));
}

int64_t nds_prefix_sum(int64_t count, const nds_length_sums *sums, const void *job) {
    int threads = nds_team_size(count, sums->row_cost);
    if (threads < 3) { /* two threads would gain no more than the second pass costs */
        return sums->write(job, 0, count, 0);
    }
    uint64_t before[MOST_PARTS], sum = 0;
    int64_t part_rows = nds_ceil_div(count, nds_min(threads * PARTS_PER_THREAD, MOST_PARTS));
    int64_t parts = nds_ceil_div(count, part_rows);
    prefix_job self = {sums, job, count, part_rows, before};
    nds_parallel_for(parts, part_rows * sums->row_cost, total_parts, &self);
    for (int64_t part = 0; part < parts; part++) {
        uint64_t total = before[part];
        before[part] = sum;
        sum += total;
    }
    return nds_parallel_for(parts, part_rows * sums->row_cost, write_parts, &self);
}
