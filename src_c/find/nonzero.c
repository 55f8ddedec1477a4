/* The coordinates of a mask's hits. */
#include "array/check.h"
#include "array/copy.h"
#include "array/items.h"
#include "coords/radix.h"
#include "find/hits.h"
#include "runtime/parallel.h"

/* With so many hits in a line, dividing once per line beats dividing vectors of hits. */
enum { MANY_PER_LINE = 32 };
enum { WRITE_AHEAD = 2048 };

typedef struct {
    const nds_hits *hits;
    nds_radix radix;
    char *out;
    int64_t width;
} coords_job;

static int64_t write_lines(const void *context, nds_range range) {
    const coords_job *job = context;
    int64_t positions[NDS_BATCH + NDS_BATCH_SLACK];
    for (int64_t first = range.first; first < range.end; first += NDS_BATCH) {
        int64_t n = nds_min(NDS_BATCH, range.end - first);
        nds_hits_read(job->hits, first, n, positions);
        for (int digit = 0; digit < job->radix.ndim; digit++) {
            char *line = job->out + job->radix.axes[digit] * job->hits->count * job->width;
            nds_radix_peel(&job->radix, digit, positions, n, line + first * job->width, job->width);
        }
    }
    return NDS_NO_FAULT;
}

/* Flat int64 positions need no buffer, but for the last few: reading writes past them. */
static int64_t write_positions(const void *context, nds_range range) {
    const coords_job *job = context;
    int64_t direct = nds_max(range.end - range.first - NDS_BATCH_SLACK, 0);
    if (direct > 0) {
        nds_hits_read(job->hits, range.first, direct, (int64_t *)(void *)job->out + range.first);
    }
    range.first += direct;
    return write_lines(job, range);
}

static int64_t write_interleaved(const void *context, nds_range range) {
    const coords_job *job = context;
    int64_t ndim = job->radix.ndim, width = job->width;
    int64_t positions[NDS_BATCH + NDS_BATCH_SLACK], staged[2 * NDS_BATCH];
    int64_t batch = 2 * NDS_BATCH / ndim;
    for (int64_t first = range.first; first < range.end; first += batch) {
        int64_t n = nds_min(batch, range.end - first);
        nds_hits_read(job->hits, first, n, positions);
        nds_grid lines = {(char *)staged, n * width, width};
        for (int digit = 0; digit < ndim; digit++) {
            char *line = lines.data + job->radix.axes[digit] * lines.line_step;
            nds_radix_peel(&job->radix, digit, positions, n, line, width);
        }
        nds_grid out = {job->out + first * ndim * width, width, ndim * width};
        nds_copy_grid(out, lines, ndim, n, width);
    }
    return NDS_NO_FAULT;
}

/* Hits in one line of the mask share all coordinates but the last. */
NDS_INLINE void write_by_line(const coords_job *job, const int64_t *positions, int64_t n, char *out,
                              int64_t ndim, int64_t width) {
    int64_t line_length = (int64_t)job->radix.divisors[0].value;
    for (int64_t i = 0; i < n;) {
        int64_t rest = positions[i] / line_length, line_start = rest * line_length;
        char shared[NDS_MAX_DIMS * sizeof(int64_t)];
        for (int64_t axis = ndim - 2; axis > 0; axis--) {
            int64_t extent = (int64_t)job->radix.divisors[ndim - 1 - axis].value;
            nds_store_index(shared, axis, rest % extent, width);
            rest /= extent;
        }
        nds_store_index(shared, 0, rest, width);
        for (; i < n && positions[i] - line_start < line_length; i++, out += ndim * width) {
            nds_prefetch_span(out, WRITE_AHEAD, 1);
            nds_copy_item(out, shared, (ndim - 1) * width);
            nds_store_index(out, ndim - 1, positions[i] - line_start, width);
        }
    }
}

NDS_INLINE void write_by_line_of_width(const coords_job *job, const int64_t *positions, int64_t n,
                                       char *out, int64_t width) {
    switch (job->radix.ndim) {
    case 2: write_by_line(job, positions, n, out, 2, width); break;
    case 3: write_by_line(job, positions, n, out, 3, width); break;
    default: write_by_line(job, positions, n, out, job->radix.ndim, width);
    }
}

static int64_t write_interleaved_by_line(const void *context, nds_range range) {
    const coords_job *job = context;
    int64_t positions[NDS_BATCH + NDS_BATCH_SLACK];
    for (int64_t first = range.first; first < range.end; first += NDS_BATCH) {
        int64_t n = nds_min(NDS_BATCH, range.end - first);
        char *out = job->out + first * job->radix.ndim * job->width;
        nds_hits_read(job->hits, first, n, positions);
        if (job->width == 4) {
            write_by_line_of_width(job, positions, n, out, 4);
        } else {
            write_by_line_of_width(job, positions, n, out, 8);
        }
    }
    return NDS_NO_FAULT;
}

nds_status nds_check_coords(const nds_hits *hits, int ndim, const int64_t *shape, int first_axis,
                            const void *out, int64_t width, nds_fault *fault) {
    NDS_REQUIRE(hits && nds_is_shape(ndim, shape) && nds_shape_size(ndim, shape) == hits->size,
                "shape does not have the size of the array that the hits are from");
    NDS_REQUIRE(nds_is_index_width(width, nds_longest_extent(ndim, shape, first_axis)),
                "width is not 4 or 8, or is too narrow");
    NDS_REQUIRE(out || hits->count == 0 || ndim == 0, "out is NULL");
    return NDS_OK;
}

nds_status nds_hits_coords(const nds_hits *hits, int ndim, const int64_t *shape, bool interleaved,
                           void *out, int64_t width, nds_fault *fault) {
    NDS_TRY(nds_check_coords(hits, ndim, shape, 0, out, width, fault));
    coords_job job;
    job.hits = hits;
    job.out = out;
    job.width = width;
    nds_radix_init(&job.radix, ndim, shape, false);
    nds_body write = write_lines;
    if (ndim == 1 && width == 8 && (uintptr_t)out % 8 == 0) {
        write = write_positions;
    } else if (interleaved && ndim > 1 && hits->count > 0) {
        int64_t lines = job.radix.size / shape[ndim - 1];
        write =
            hits->count / lines >= MANY_PER_LINE ? write_interleaved_by_line : write_interleaved;
    }
    nds_parallel_for(hits->count, nds_hits_read_cost(hits) + ndim * width, write, &job);
    return NDS_OK;
}
