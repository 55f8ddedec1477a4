/* The coordinates of a mask's hits. */
#include "array/copy.h"
#include "coords/radix.h"
#include "find/hits.h"
#include "runtime/parallel.h"

typedef struct {
    const nds_hits *hits;
    nds_radix radix;
    char *out;
    int64_t width;
} coords_job;

static int64_t write_rows(const void *context, nds_range range) {
    const coords_job *job = context;
    int64_t positions[NDS_BATCH + NDS_BATCH_SLACK];
    for (int64_t first = range.first; first < range.end; first += NDS_BATCH) {
        int64_t n = nds_min(NDS_BATCH, range.end - first);
        nds_hits_read(job->hits, first, n, positions);
        for (int digit = 0; digit < job->radix.ndim; digit++) {
            char *row = job->out + job->radix.axes[digit] * job->hits->count * job->width;
            nds_radix_peel(&job->radix, digit, positions, n, row + first * job->width, job->width);
        }
    }
    return NDS_NO_FAULT;
}

static int64_t write_interleaved(const void *context, nds_range range) {
    const coords_job *job = context;
    int64_t ndim = job->radix.ndim, width = job->width;
    int64_t positions[NDS_BATCH + NDS_BATCH_SLACK], staged[2 * NDS_BATCH];
    int64_t batch = 2 * NDS_BATCH / ndim;
    for (int64_t first = range.first; first < range.end; first += batch) {
        int64_t n = nds_min(batch, range.end - first);
        nds_hits_read(job->hits, first, n, positions);
        nds_grid rows = {(char *)staged, n * width, width};
        for (int digit = 0; digit < ndim; digit++) {
            char *row = rows.data + job->radix.axes[digit] * rows.row_step;
            nds_radix_peel(&job->radix, digit, positions, n, row, width);
        }
        nds_grid out = {job->out + first * ndim * width, width, ndim * width};
        nds_copy_grid(out, rows, ndim, n, width);
    }
    return NDS_NO_FAULT;
}

void nds_hits_coords(const nds_hits *hits, int ndim, const int64_t *shape, bool interleaved,
                     void *out, int64_t width) {
    coords_job job;
    job.hits = hits;
    job.out = out;
    job.width = width;
    nds_radix_init(&job.radix, ndim, shape, false);
    nds_parallel_for(hits->count, nds_hits_read_cost(hits) + ndim * width,
                     interleaved && ndim > 1 ? write_interleaved : write_rows, &job);
}
