#include "array/for_rows.h"

#include "array/offsets.h"
#include "runtime/parallel.h"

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
