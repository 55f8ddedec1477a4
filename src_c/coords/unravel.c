#include "array/check.h"
#include "array/indices.h"
#include "coords/radix.h"
#include "runtime/parallel.h"

/* Small, so that the stores to every line of the output overlap with the divisions. */
enum { BATCH = 256 };

typedef struct {
    nds_view indices;
    nds_view line; /* the first line of the output block */
    int64_t line_step;
    nds_radix radix;
} unravel_job;

static int64_t unravel_range(const void *context, nds_range range) {
    const unravel_job *job = context;
    int64_t positions[BATCH], staged[BATCH];
    for (int64_t first = range.first; first < range.end; first += BATCH) {
        int64_t n = nds_min(BATCH, range.end - first);
        int64_t fault =
            nds_read_indices(&job->indices, first, n, job->radix.size, NDS_STRICT, positions);
        if (fault != NDS_NO_FAULT) {
            return fault;
        }
        for (int digit = 0; digit < job->radix.ndim; digit++) {
            int64_t shift = job->radix.axes[digit] * job->line_step;
            char *target = nds_view_target(&job->line, shift, first, staged);
            nds_radix_peel(&job->radix, digit, positions, n, target, job->line.width);
            nds_view_commit(&job->line, shift, first, n, staged);
        }
    }
    return NDS_NO_FAULT;
}

static int64_t unravel_all(const unravel_job *job) {
    return nds_parallel_for(job->indices.walk.size, 8 * (job->radix.ndim + 1), unravel_range, job);
}

static bool is_a_line_of(const nds_array *indices, const nds_array *out) {
    bool found = false;
    for (int64_t line = 0; line < out->shape[0]; line++) {
        found |=
            (uintptr_t)indices->data - (uintptr_t)out->data == (uintptr_t)(line * out->strides[0]);
    }
    return found;
}

nds_status nds_unravel_index(const nds_array *indices, int ndim, const int64_t *shape,
                             bool fortran_order, const nds_array *out, nds_fault *fault) {
    NDS_REQUIRE(nds_holds_integers(indices), "indices is not a valid array of integers");
    NDS_REQUIRE(nds_is_shape(ndim, shape), "shape is not valid");
    NDS_REQUIRE(nds_can_hold_indices(out, nds_longest_extent(ndim, shape, 0)),
                "out is not a valid int32 or int64 array that is wide enough");
    NDS_REQUIRE(nds_has_shape_of(out, indices, (nds_axes){0, 0}, 1, &(int64_t){ndim}),
                "out does not have the shape (ndim, *indices.shape)");
    unravel_job job;
    job.line_step = out->strides[0];
    nds_radix_init(&job.radix, ndim, shape, fortran_order);
    /* Memory order is quickest. But the fault to report is the first in C order, and finding that
     * takes a second pass, which needs the indices intact. */
    int order[NDS_MAX_DIMS], count = nds_memory_order(out, 1, order);
    if (count > 1 && !is_a_line_of(indices, out)) {
        nds_view_init_in_order(&job.indices, indices, 0, order, count);
        nds_view_init_in_order(&job.line, out, 1, order, count);
        if (unravel_all(&job) == NDS_NO_FAULT) {
            return NDS_OK;
        }
    }
    nds_view_init(&job.indices, indices);
    nds_view_init_from(&job.line, out, 1);
    return nds_report(unravel_all(&job), NDS_OUT_OF_BOUNDS, fault);
}
