#include "array/check.h"
#include "array/indices.h"
#include "array/items.h"
#include "runtime/parallel.h"
#include "select/pick.h"

enum { WORTH_PICKING = 32 };

typedef struct {
    char *src;
    char *dst;
    const char *fill;
    int64_t width;
    nds_view indices;
    nds_walk within; /* the indexed axes */
    nds_walk result; /* each result's offset in `dst`, and its lane's in `src` */
    bool prefetch;
    bool picks;
    nds_picker picker;
} along_job;

/* `offsets` count in steps of `scale`, and `indices` are negative where the fill goes. */
NDS_INLINE void copy_tile(const along_job *job, nds_tile tile, const int64_t *offsets,
                          int64_t scale, const int64_t *indices, int64_t width) {
    nds_dim inner = nds_walk_inner(&job->result);
    const char *fill = job->fill;
    int64_t ahead = nds_min(nds_items_ahead(width), tile.length / 4);
    int64_t prefetched = job->prefetch ? tile.length - ahead : 0;
    for (int64_t line = 0; line < tile.lines;
         line++, offsets += tile.length, indices += tile.length) {
        const char *src =
            job->src + tile.offset[NDS_SRC] + line * nds_walk_line_step(&job->result, NDS_SRC);
        char *dst =
            job->dst + tile.offset[NDS_DST] + line * nds_walk_line_step(&job->result, NDS_DST);
        if (!fill && !job->prefetch) {
#pragma GCC unroll 4
            for (int64_t i = 0; i < tile.length; i++) {
                nds_copy_item(dst + i * inner.step[NDS_DST],
                              src + i * inner.step[NDS_SRC] + offsets[i] * scale, width);
            }
            continue;
        }
        for (int64_t i = 0; i < tile.length; i++) {
            if (i < prefetched) {
                NDS_PREFETCH(src + (i + ahead) * inner.step[NDS_SRC] + offsets[i + ahead] * scale);
            }
            const char *item = src + i * inner.step[NDS_SRC] + offsets[i] * scale;
            nds_copy_item(dst + i * inner.step[NDS_DST], indices[i] < 0 ? fill : item, width);
        }
    }
}

/* Returns whether every index was in range. */
static bool pick_batch(const along_job *job, int64_t first, int64_t n) {
    nds_cursor cursor;
    nds_cursor_start(&cursor, &job->result, first, first + n);
    for (nds_tile run; nds_next_run(&cursor, INT64_MAX, &run); first += run.length) {
        if (nds_pick(&job->picker, job->dst + run.offset[NDS_DST], job->src + run.offset[NDS_SRC],
                     first, run.length) < run.length) {
            return false;
        }
    }
    return true;
}

static int64_t take_range(const void *context, nds_range range) {
    const along_job *job = context;
    int64_t indices[NDS_BATCH], clamped[NDS_BATCH];
    for (int64_t first = range.first; first < range.end; first += NDS_BATCH) {
        int64_t n = nds_min(NDS_BATCH, range.end - first);
        if (job->picks && pick_batch(job, first, n)) {
            continue;
        }
        int64_t fault = nds_read_indices(&job->indices, first, n, job->within.size,
                                         job->fill ? NDS_MISSING : NDS_FROM_END, indices);
        if (fault != NDS_NO_FAULT) {
            return fault;
        }
        int64_t *offsets = job->fill || job->within.ndim > 1 ? clamped : indices;
        for (int64_t i = 0; offsets == clamped && i < n; i++) {
            clamped[i] = indices[i] & ~(indices[i] >> 63);
        }
        int64_t scale = nds_walk_locate(&job->within, offsets, n), done = 0;
        nds_cursor cursor;
        nds_cursor_start(&cursor, &job->result, first, first + n);
        for (nds_tile tile; nds_next_tile(&cursor, &tile); done += tile.lines * tile.length) {
            NDS_BY_WIDTH(job->width, copy_tile, job, tile, offsets + done, scale, indices + done)
        }
    }
    return NDS_NO_FAULT;
}

/* Last axes along which one index serves, and that are contiguous in both arrays, move as part of
 * the item. Returns how many axes come before those, and the item's width. */
static int axes_outside_item(const nds_array *array, uint64_t axes, const nds_array *indices,
                             const nds_array *out, int64_t *width) {
    int axis = array->ndim - 1;
    for (; axis >= 0 && !(axes >> axis & 1) && array->shape[axis] == out->shape[axis]; axis--) {
        int64_t extent = out->shape[axis];
        if (extent != 1 && (extent == 0 || indices->strides[axis] != 0 ||
                            array->strides[axis] != *width || out->strides[axis] != *width)) {
            break;
        }
        *width *= extent;
    }
    return axis + 1;
}

nds_status nds_take_along(const nds_array *array, uint64_t axes, const nds_array *indices,
                          const void *fill, const nds_array *out, nds_fault *fault) {
    NDS_REQUIRE(nds_have_like_items(array, out),
                "array and out are not valid arrays of one item size");
    NDS_REQUIRE(nds_holds_integers(indices), "indices is not a valid array of integers");
    NDS_REQUIRE(nds_has_axis_bits(array, axes), "axes are out of range");
    NDS_REQUIRE(nds_have_one_shape(indices, out) && array->ndim == out->ndim,
                "indices and out differ in shape, or array in rank");
    along_job job;
    job.src = array->data;
    job.dst = out->data;
    job.fill = fill;
    job.width = array->itemsize;
    int ndim = fill ? array->ndim : axes_outside_item(array, axes, indices, out, &job.width);
    nds_walk_axes(&job.indices.walk, indices, (nds_axes){0, ndim});
    nds_view_over_walk(&job.indices, indices, indices->itemsize);
    nds_walk_init(&job.within);
    nds_walk_init(&job.result);
    for (int axis = 0; axis < ndim; axis++) {
        bool indexed = axes >> axis & 1;
        NDS_REQUIRE(indexed || array->shape[axis] == 1 || array->shape[axis] == out->shape[axis],
                    "array and out differ on an axis that is not indexed");
        int64_t stride = array->shape[axis] == 1 ? 0 : array->strides[axis];
        if (indexed) {
            nds_walk_push(&job.within, array->shape[axis], stride, stride);
        }
        nds_walk_push(&job.result, out->shape[axis], indexed ? 0 : stride, out->strides[axis]);
    }
    job.prefetch = nds_needs_prefetch(nds_walk_span(&job.within), job.width);
    nds_dim inner = nds_walk_inner(&job.result);
    job.picks = inner.extent >= WORTH_PICKING && inner.step[NDS_SRC] == 0 &&
                inner.step[NDS_DST] == job.width &&
                nds_picker_init(&job.picker, &job.indices, &job.within, job.width);
    int64_t cost = 16 + 2 * job.width + (job.prefetch ? NDS_CACHE_LINE : 0);
    int64_t position = nds_parallel_for(job.result.size, cost, take_range, &job);
    if (position != NDS_NO_FAULT) {
        position *= nds_shape_size(out->ndim - ndim, out->shape + ndim);
    }
    return nds_report(position, NDS_OUT_OF_BOUNDS, fault);
}
