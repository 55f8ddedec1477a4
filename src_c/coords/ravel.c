#include <string.h>

#include "array/check.h"
#include "array/indices.h"
#include "runtime/memory.h"
#include "runtime/parallel.h"
#include "simd/coords.h"
#include "simd/integers.h"

/* Small, so that the next batch of every axis can be fetched into L1 while this one is summed. */
enum { BATCH = 256 };

typedef struct {
    int ndim;
    const int64_t *shape;
    const nds_mode *modes;
    bool fortran_order;
    int64_t scales[NDS_MAX_DIMS]; /* what a step along each axis adds to an index */
    nds_view *coords;
    nds_view out;
} ravel_job;

static int axis_from_slowest(const ravel_job *job, int rank) {
    return job->fortran_order ? job->ndim - 1 - rank : rank;
}

/* The vector loops read such coordinates where they lie, each only once. */
static bool is_plain(const nds_view *view) {
    return view->contiguous && view->width == 8 && !view->swapped;
}

/* The usual case, in one pass. Returns where it stopped. */
static int64_t ravel_narrow(const ravel_job *job, nds_range range) {
    nds_coordinate digits[NDS_MAX_DIMS];
    uint64_t slower = 1;
    for (int rank = 0; rank < job->ndim; rank++) {
        int axis = axis_from_slowest(job, rank);
        if (!is_plain(&job->coords[axis]) || (slower | (uint64_t)job->shape[axis]) > UINT32_MAX) {
            return range.first;
        }
        digits[rank] = (nds_coordinate){job->coords[axis].data, job->shape[axis]};
        slower *= (uint64_t)job->shape[axis];
    }
    return is_plain(&job->out) ? NDS_SIMD(coords)->ravel_narrow(job->out.data, digits, job->ndim,
                                                                range.first, range.end)
                               : range.first;
}

/* One pass over each axis, for coordinates that are all in range. */
static bool ravel_directly(const ravel_job *job, int64_t first, int64_t n, int64_t *flat) {
    for (int axis = 0; axis < job->ndim; axis++) {
        if (!nds_add_indices(&job->coords[axis], first, n, job->shape[axis], job->scales[axis],
                             flat)) {
            return false;
        }
    }
    return true;
}

/* A fault is position * NDS_MAX_DIMS + axis, so that the lowest names both. */
static int64_t ravel_with_modes(const ravel_job *job, int64_t first, int64_t n, int64_t *flat) {
    int64_t coords[BATCH];
    int64_t lowest = NDS_NO_FAULT;
    for (int axis = 0; axis < job->ndim; axis++) {
        int64_t fault = nds_read_indices(&job->coords[axis], first, n, job->shape[axis],
                                         job->modes[axis], coords);
        if (fault != NDS_NO_FAULT) {
            lowest = nds_min(lowest, fault * NDS_MAX_DIMS + axis);
        }
        nds_digits digits = {.data = (const char *)coords, .width = 8, .scale = job->scales[axis]};
        NDS_SIMD(coords)->add_digits(flat, &digits, n);
    }
    return lowest;
}

static int64_t ravel_range(const void *context, nds_range range) {
    const ravel_job *job = context;
    int64_t flat[BATCH], staged[BATCH];
    bool direct = true;
    for (int64_t first = ravel_narrow(job, range); first < range.end; first += BATCH) {
        int64_t n = nds_min(BATCH, range.end - first);
        memset(flat, 0, (size_t)n * sizeof *flat);
        if (direct && !ravel_directly(job, first, n, flat)) {
            direct = false;
            memset(flat, 0, (size_t)n * sizeof *flat);
        }
        int64_t fault = direct ? NDS_NO_FAULT : ravel_with_modes(job, first, n, flat);
        if (fault != NDS_NO_FAULT) {
            return fault;
        }
        NDS_SIMD(integers)->narrow(nds_view_target(&job->out, 0, first, staged), flat, n,
                                   job->out.width);
        nds_view_commit(&job->out, 0, first, n, staged);
    }
    return NDS_NO_FAULT;
}

static int64_t ravel_in_order(ravel_job *job, const nds_array *coords, const nds_array *out,
                              const int *order, int count) {
    for (int axis = 0; axis < job->ndim; axis++) {
        nds_view_init_in_order(&job->coords[axis], &coords[axis], 0, order, count);
    }
    nds_view_init_in_order(&job->out, out, 0, order, count);
    return nds_parallel_for(job->out.walk.size, 8 * (job->ndim + 1), ravel_range, job);
}

nds_status nds_ravel_multi_index(const nds_array *coords, int ndim, const int64_t *shape,
                                 const nds_mode *modes, bool fortran_order, const nds_array *out,
                                 nds_fault *fault) {
    NDS_REQUIRE(nds_is_shape(ndim, shape), "shape is not valid");
    NDS_REQUIRE(nds_can_hold_indices(out, nds_shape_size(ndim, shape)),
                "out is not a valid int32 or int64 array that is wide enough");
    for (int axis = 0; axis < ndim; axis++) {
        NDS_REQUIRE(coords && nds_holds_integers(&coords[axis]) &&
                        nds_have_one_shape(&coords[axis], out),
                    "coords are not valid arrays of integers with the shape of out");
        NDS_REQUIRE(modes && nds_is_mode(modes[axis]), "modes are not valid");
    }
    ravel_job job = {.ndim = ndim, .shape = shape, .modes = modes, .fortran_order = fortran_order};
    uint64_t scale = 1; /* It may wrap if an extent is 0, and then no coordinate is in range. */
    for (int rank = ndim - 1; rank >= 0; rank--) {
        job.scales[axis_from_slowest(&job, rank)] = (int64_t)scale;
        scale *= (uint64_t)shape[axis_from_slowest(&job, rank)];
    }
    job.coords = nds_allocate(ndim, sizeof *job.coords);
    if (!job.coords) {
        return NDS_NO_MEMORY;
    }
    int order[NDS_MAX_DIMS], count = nds_memory_order(out, 0, order);
    int64_t lowest = ravel_in_order(&job, coords, out, order, count);
    if (lowest != NDS_NO_FAULT && count > 1) {
        /* The fault to report is the first in C order. */
        for (int axis = 0; axis < out->ndim; axis++) {
            order[axis] = axis;
        }
        lowest = ravel_in_order(&job, coords, out, order, out->ndim);
    }
    nds_free(job.coords);
    if (lowest == NDS_NO_FAULT) {
        return NDS_OK;
    }
    nds_fault details = {lowest / NDS_MAX_DIMS, (int)(lowest % NDS_MAX_DIMS), NULL};
    return nds_fail(NDS_OUT_OF_BOUNDS, details, fault);
}
