#include <string.h>

#include "array/indices.h"
#include "runtime/memory.h"
#include "runtime/parallel.h"
#include "simd/simd.h"

typedef struct {
    int ndim;
    const int64_t *shape;
    const nds_mode *modes;
    bool fortran_order;
    nds_view *coords;
    nds_view out;
} ravel_job;

/* A fault is position * NDS_MAX_DIMS + axis, so that the lowest names both. */
static int64_t ravel_range(const void *context, nds_range range) {
    const ravel_job *job = context;
    int64_t flat[NDS_BATCH], coords[NDS_BATCH];
    for (int64_t first = range.first; first < range.end; first += NDS_BATCH) {
        int64_t n = nds_min(NDS_BATCH, range.end - first);
        int64_t lowest = NDS_NO_FAULT;
        for (int slowest = 0; slowest < job->ndim; slowest++) {
            int axis = job->fortran_order ? job->ndim - 1 - slowest : slowest;
            int64_t fault = nds_read_indices(&job->coords[axis], first, n, job->shape[axis],
                                             job->modes[axis], slowest == 0 ? flat : coords);
            if (fault != NDS_NO_FAULT) {
                lowest = nds_min(lowest, fault * NDS_MAX_DIMS + axis);
            } else if (slowest > 0) {
                nds_simd->multiply_add(flat, coords, n, job->shape[axis]);
            }
        }
        if (lowest != NDS_NO_FAULT) {
            return lowest;
        }
        if (job->ndim == 0) {
            memset(flat, 0, (size_t)n * sizeof *flat);
        }
        nds_simd->narrow(nds_view_target(&job->out, 0, first, coords), flat, n, job->out.width);
        nds_view_commit(&job->out, 0, first, n, coords);
    }
    return NDS_NO_FAULT;
}

nds_status nds_ravel_multi_index(const nds_array *coords, int ndim, const int64_t *shape,
                                 const nds_mode *modes, bool fortran_order, const nds_array *out,
                                 nds_fault *fault) {
    ravel_job job = {.ndim = ndim, .shape = shape, .modes = modes, .fortran_order = fortran_order};
    job.coords = nds_allocate(ndim, sizeof *job.coords);
    if (!job.coords) {
        return NDS_NO_MEMORY;
    }
    for (int axis = 0; axis < ndim; axis++) {
        nds_view_init(&job.coords[axis], &coords[axis]);
    }
    nds_view_init(&job.out, out);
    int64_t lowest = nds_parallel_for(job.out.walk.size, 8 * (ndim + 1), ravel_range, &job);
    free(job.coords);
    if (lowest == NDS_NO_FAULT) {
        return NDS_OK;
    }
    *fault = (nds_fault){lowest / NDS_MAX_DIMS, (int)(lowest % NDS_MAX_DIMS)};
    return NDS_OUT_OF_BOUNDS;
}
