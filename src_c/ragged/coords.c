/* The coordinates of a ragged mask's hits. */
#include "array/copy.h"
#include "coords/radix.h"
#include "find/hits.h"
#include "ragged/rows.h"
#include "simd/simd.h"

typedef struct {
    const nds_hits *hits;
    const nds_rows *levels;
    int depth;
    nds_radix radix;
    nds_grid out; /* rows are axes */
    int64_t width;
} coords_job;

static void write_axis(const coords_job *job, int axis, int64_t first, int64_t n, int64_t *coords) {
    /* The CPU is little-endian, so an int32 is the start of an int64. */
    nds_grid to = {job->out.data + axis * job->out.row_step + first * job->out.step, 0,
                   job->out.step};
    nds_copy_grid(to, (nds_grid){(char *)coords, 0, sizeof *coords}, 1, n, job->width);
}

static int64_t write_coords(const void *context, nds_range range) {
    const coords_job *job = context;
    int64_t buffers[2][NDS_BATCH + NDS_BATCH_SLACK], coords[NDS_BATCH + NDS_BATCH_SLACK];
    for (int64_t first = range.first; first < range.end; first += NDS_BATCH) {
        int64_t n = nds_min(NDS_BATCH, range.end - first), *positions = buffers[job->depth % 2];
        nds_hits_read(job->hits, first, n, positions);
        for (int digit = 0; digit < job->radix.ndim - 1; digit++) {
            nds_radix_peel(&job->radix, digit, positions, n, (char *)coords, sizeof *coords);
            write_axis(job, job->depth + job->radix.axes[digit], first, n, coords);
        }
        for (int axis = job->depth; axis > 0; axis--) {
            int64_t *rows = buffers[(axis - 1) % 2];
            nds_simd->split_by_row(rows, coords, positions, n, job->levels[axis - 1]);
            write_axis(job, axis, first, n, coords);
            positions = rows;
        }
        write_axis(job, 0, first, n, positions);
    }
    return NDS_NO_FAULT;
}

void nds_ragged_coords(const nds_hits *hits, int depth, const nds_rows *levels, int ndim,
                       const int64_t *shape, bool interleaved, void *out, int64_t width) {
    coords_job job = {.hits = hits, .levels = levels, .depth = depth, .width = width};
    job.out = interleaved ? (nds_grid){out, width, (depth + ndim) * width}
                          : (nds_grid){out, hits->count * width, width};
    nds_radix_init(&job.radix, ndim, shape, false);
    nds_parallel_for(hits->count, nds_hits_read_cost(hits) + 16 * (depth + ndim), write_coords,
                     &job);
}
