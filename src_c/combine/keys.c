#include "combine/keys.h"

#include "array/check.h"
#include "array/indices.h"
#include "combine/tuples.h"
#include "runtime/parallel.h"
#include "simd/cells.h"
#include "simd/copy.h"
#include "simd/integers.h"
#include "simd/masks.h"

bool nds_holds_keys(const nds_array *array) {
    return nds_holds_integers(array) || (nds_is_array(array) && array->kind == NDS_BOOL);
}

static bool read_coordinate(const nds_keys *keys, int axis, int64_t first, int64_t n,
                            int64_t *out) {
    const nds_view *view = &keys->views[axis];
    const int64_t *ignore = keys->exempt >> axis & 1 ? NULL : keys->ignore;
    if (!ignore && view->kind != NDS_BOOL) {
        int64_t bad = nds_read_indices(view, first, n, keys->bounds[axis], keys->mode, out);
        for (int64_t i = 0; keys->mode == NDS_MISSING && i < n; i++) {
            out[i] |= out[i] >> 63;
        }
        return bad == NDS_NO_FAULT;
    }
    nds_load_indices(view, first, n, out);
    return NDS_SIMD(cells)->mark_ignored(out, n, view->kind == NDS_BOOL, ignore ? *ignore : -1,
                                         keys->bounds[axis]);
}

/* Not inlined, which keeps its locals off the stack of the other ways to read. */
static NDS_NOINLINE bool read_later_coordinates(const nds_keys *keys, int64_t first, int64_t n,
                                                int64_t *out) {
    int64_t coordinates[NDS_BATCH];
    for (int axis = 1; axis < keys->count; axis++) {
        if (!read_coordinate(keys, axis, first, n, coordinates)) {
            return false;
        }
        NDS_SIMD(cells)->append_coordinate(out, coordinates, n, keys->bounds[axis]);
    }
    return true;
}

bool nds_read_keys(const nds_keys *keys, int64_t first, int64_t n, int64_t *out) {
    nds_tuple tuple = {keys->views, keys->bounds, keys->count};
    if (keys->count > 1 && !nds_leaves_keys_out(keys) &&
        nds_read_plain_tuple(&tuple, first, n, out)) {
        return true;
    }
    return read_coordinate(keys, 0, first, n, out) &&
           (keys->count == 1 || read_later_coordinates(keys, first, n, out));
}

bool nds_leaves_keys_out(const nds_keys *keys) {
    return keys->ignore || keys->mode == NDS_MISSING;
}

static int64_t check_range(const void *context, nds_range range) {
    const nds_keys *keys = context;
    const nds_view *view = keys->views;
    /* They may be checked where they lie, since the copies that are used get checked again. */
    if (keys->count == 1 && view->contiguous && view->width == 8 && !view->swapped &&
        (uintptr_t)view->data % 8 == 0 &&
        NDS_SIMD(integers)->all_below((const int64_t *)view->data + range.first,
                                      range.end - range.first, keys->bounds[0])) {
        return NDS_NO_FAULT;
    }
    int64_t batch[NDS_BATCH];
    for (int64_t first = range.first; first < range.end; first += NDS_BATCH) {
        int64_t n = nds_min(NDS_BATCH, range.end - first), good = 0;
        if (!nds_read_keys(keys, first, n, batch)) {
            while (good < n - 1 && nds_read_keys(keys, first + good, 1, batch)) {
                good++;
            }
            return first + good;
        }
    }
    return NDS_NO_FAULT;
}

int64_t nds_check_keys(const nds_keys *keys) {
    return nds_parallel_for(keys->views->walk.size, keys->count * nds_view_cost(keys->views),
                            check_range, keys);
}

nds_status nds_report_bad_key(const nds_keys *keys, int64_t columns, nds_fault *fault) {
    int64_t position = nds_check_keys(keys), key;
    /* There is none only if another thread has mended it meanwhile. */
    position = position == NDS_NO_FAULT ? 0 : position;
    int axis = 0;
    while (axis < keys->count - 1 && read_coordinate(keys, axis, position, 1, &key)) {
        axis++;
    }
    return nds_fail(NDS_OUT_OF_BOUNDS, (nds_fault){position * columns, axis, NULL}, fault);
}

typedef struct {
    nds_view view;
    const int64_t *ignore;
} largest_job;

/* The loop keeps the lowest of what its bodies return, so they return the key's complement. */
static int64_t find_largest(const void *context, nds_range range) {
    const largest_job *job = context;
    const nds_view *view = &job->view;
    int64_t buffer[NDS_BATCH], largest = -1;
    bool in_place = view->contiguous && !view->swapped && view->kind != NDS_BOOL;
    for (int64_t first = range.first, n; first < range.end; first += n) {
        n = in_place ? range.end - first : nds_min(NDS_BATCH, range.end - first);
        const char *items = nds_view_read(view, first, n, buffer);
        if (view->swapped) {
            NDS_SIMD(copy)->swap_bytes((char *)buffer, items, n, view->width);
            items = (const char *)buffer;
        }
        if (view->kind == NDS_BOOL) {
            NDS_SIMD(masks)->truth((uint8_t *)buffer + NDS_BATCH, items, n, UINT8_MAX, 1);
            items = (const char *)buffer + NDS_BATCH;
        }
        largest = NDS_SIMD(cells)->largest(items, n, view->kind == NDS_INT, view->width,
                                           job->ignore, largest);
    }
    return ~largest;
}

int64_t nds_largest_key(const nds_array *keys, const int64_t *ignore) {
    largest_job job;
    job.ignore = ignore;
    nds_walk_axes(&job.view.walk, keys, (nds_axes){0, keys->ndim});
    nds_walk_sort(&job.view.walk, NDS_SRC);
    nds_view_over_walk(&job.view, keys, keys->itemsize);
    return nds_max(
        ~nds_parallel_for(job.view.walk.size, nds_view_cost(&job.view), find_largest, &job), -1);
}
