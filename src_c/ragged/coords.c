/* The coordinates of a ragged mask's hits. */
#include "array/check.h"
#include "array/copy.h"
#include "coords/radix.h"
#include "find/hits.h"
#include "ragged/rows.h"
#include "simd/copy.h"
#include "simd/rows.h"

typedef struct {
    const nds_hits *hits;
    const nds_rows *levels;
    int depth;
    nds_radix radix;
    nds_grid out; /* one line for each axis */
    int64_t width;
    bool in_pairs; /* the result is pairs of int64, which is the usual case */
    bool past_cache;
} coords_job;

static void write_axis(const coords_job *job, int axis, int64_t first, int64_t n, int64_t *coords) {
    /* The CPU is little-endian, so an int32 is the start of an int64. */
    nds_grid to = {job->out.data + axis * job->out.line_step + first * job->out.step, 0,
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
            NDS_SIMD(rows)->split_by_row(rows, coords, positions, n, job->levels[axis - 1]);
            if (!job->in_pairs) {
                write_axis(job, axis, first, n, coords);
            }
            positions = rows;
        }
        if (job->in_pairs) {
            NDS_SIMD(copy)->interleave(job->out.data + first * job->out.step, positions, coords, n,
                                       job->past_cache);
        } else {
            write_axis(job, 0, first, n, positions);
        }
    }
    return NDS_NO_FAULT;
}

/* Only a level of very many items can have a row too long for int32. */
static bool rows_fit(nds_rows rows, int64_t width) {
    bool fit = true, may_not = !nds_is_index_width(width, rows.offsets[rows.count]);
    for (int64_t row = 0; may_not && row < rows.count; row++) {
        fit &= nds_is_index_width(width, rows.offsets[row + 1] - rows.offsets[row]);
    }
    return fit;
}

static nds_status check_levels(int depth, const nds_rows *levels, int64_t items, int64_t width,
                               nds_fault *fault) {
    for (int level = depth - 1; level >= 0; items = levels[level--].count) {
        nds_status status = nds_check_rows(levels[level], items, fault);
        if (status != NDS_OK) {
            if (fault) {
                fault->operand = level;
            }
            return status;
        }
        NDS_REQUIRE(rows_fit(levels[level], width), "width is too narrow");
    }
    NDS_REQUIRE(nds_is_index_width(width, items), "width is too narrow");
    return NDS_OK;
}

nds_status nds_ragged_coords(const nds_hits *hits, int depth, const nds_rows *levels, int ndim,
                             const int64_t *shape, bool interleaved, void *out, int64_t width,
                             nds_fault *fault) {
    NDS_REQUIRE(levels && ndim > 0 && depth > 0 && depth <= NDS_MAX_DIMS - ndim,
                "there are no levels, or no axes, or more than NDS_MAX_DIMS in all");
    NDS_TRY(nds_check_coords(hits, ndim, shape, 1, out, width, fault));
    NDS_TRY(check_levels(depth, levels, shape[0], width, fault));
    coords_job job = {.hits = hits, .levels = levels, .depth = depth, .width = width};
    job.out = interleaved ? (nds_grid){out, width, (depth + ndim) * width}
                          : (nds_grid){out, hits->count * width, width};
    job.in_pairs = interleaved && depth + ndim == 2 && width == 8;
    job.past_cache = job.in_pairs && nds_outgrows_cache(16 * hits->count);
    nds_radix_init(&job.radix, ndim, shape, false);
    nds_parallel_for(hits->count, nds_hits_read_cost(hits) + 16 * (depth + ndim), write_coords,
                     &job);
    return NDS_OK;
}
