#include "ragged/rows.h"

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
