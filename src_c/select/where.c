#include "array/check.h"
#include "array/items.h"
#include "array/view.h"
#include "find/truth.h"
#include "runtime/parallel.h"
#include "simd/simd.h"

enum { CONDITION, X, Y, OUT, OPERANDS };
enum { STAGING_BYTES = 8192, WIDEST_STAGED = 64, AHEAD = 8 };

typedef struct {
    nds_view views[OPERANDS];
    uint64_t truth_bits;
    int64_t batch;
} where_job;

/* Items a fixed step apart. */
typedef struct {
    char *data;
    int64_t step;
} series;

NDS_INLINE void choose_items(series out, const uint8_t *flags, series x, series y, int64_t n,
                             int64_t width) {
    const series sources[] = {y, x};
    for (int64_t i = 0; i < n; i++) {
        if (width > WIDEST_STAGED && i + AHEAD < n) {
            const series *soon = &sources[flags[i + AHEAD] != 0];
            nds_prefetch_item(soon->data + (i + AHEAD) * soon->step, width);
        }
        const series *source = &sources[flags[i] != 0];
        char *to = out.data + i * out.step, *from = source->data + i * source->step;
        if (width <= 16) {
            char item[16]; /* `to` may be `from` */
            nds_copy_item(item, from, width);
            nds_copy_item(to, item, width);
        } else if (to != from) {
            nds_copy_item(to, from, width);
        }
    }
}

static void choose(series out, const uint8_t *flags, series x, series y, int64_t n, int64_t width) {
    if (width <= 8 && (width & (width - 1)) == 0) {
        nds_simd->blend(out.data, flags, x.data, y.data, n, width);
    } else if (width == 16) {
        choose_items(out, flags, x, y, n, 16);
    } else {
        choose_items(out, flags, x, y, n, width);
    }
}

static const uint8_t *read_flags(const where_job *job, int64_t first, int64_t n, void *staging,
                                 uint8_t *flags) {
    const nds_view *condition = &job->views[CONDITION];
    if (condition->width == 1) {
        return (const uint8_t *)nds_view_read(condition, first, n, flags);
    }
    const char *items = nds_view_read(condition, first, n, staging);
    nds_simd->truth(flags, items, n, job->truth_bits, condition->width);
    return flags;
}

static bool is_scalar(const nds_view *view) {
    return view->walk.ndim == 1 && view->walk.dims[0].step[NDS_SRC] == 0;
}

static int64_t choose_narrow(const void *context, nds_range range) {
    const where_job *job = context;
    const nds_view *out = &job->views[OUT];
    int64_t width = out->width;
    int64_t staging[OPERANDS][STAGING_BYTES / 8];
    series sources[OPERANDS];
    for (int64_t first = range.first; first < range.end; first += job->batch) {
        int64_t n = nds_min(job->batch, range.end - first);
        const uint8_t *flags =
            read_flags(job, first, n, staging[OUT], (uint8_t *)staging[CONDITION]);
        for (int k = X; k <= Y; k++) {
            if (first == range.first || !is_scalar(&job->views[k])) {
                sources[k] =
                    (series){(char *)nds_view_read(&job->views[k], first, n, staging[k]), width};
            }
        }
        series target = {nds_view_target(out, 0, first, staging[OUT]), width};
        choose(target, flags, sources[X], sources[Y], n, width);
        nds_view_commit(out, 0, first, n, staging[OUT]);
    }
    return NDS_NO_FAULT;
}

/* Wide items are not staged, so only the chosen one is ever read. */
static int64_t choose_wide(const void *context, nds_range range) {
    const where_job *job = context;
    int64_t staging[STAGING_BYTES / 8];
    uint8_t flags[STAGING_BYTES];
    for (int64_t first = range.first, n; first < range.end; first += n) {
        n = nds_min(job->batch, range.end - first);
        series runs[OPERANDS];
        for (int k = X; k <= OUT; k++) {
            const nds_view *view = &job->views[k];
            nds_cursor cursor;
            nds_tile run;
            nds_cursor_start(&cursor, &view->walk, first, first + n);
            nds_next_run(&cursor, n, &run);
            runs[k] = (series){view->data + run.offset[NDS_SRC],
                               nds_walk_inner(&view->walk).step[NDS_SRC]};
            n = run.length;
        }
        choose(runs[OUT], read_flags(job, first, n, staging, flags), runs[X], runs[Y], n,
               job->views[OUT].width);
    }
    return NDS_NO_FAULT;
}

/* Visits the axes in the output's memory order. Those that one flag covers, and that are contiguous
 * in the other operands, become part of the item. */
static void plan_views(where_job *job, const nds_array *const *arrays) {
    const nds_array *out = arrays[OUT];
    int order[NDS_MAX_DIMS], ndim = 0;
    for (int axis = 0; axis < out->ndim; axis++) {
        if (out->shape[axis] != 1) {
            int at = ndim++;
            for (; at > 0 && nds_abs(out->strides[order[at - 1]]) < nds_abs(out->strides[axis]);
                 at--) {
                order[at] = order[at - 1];
            }
            order[at] = axis;
        }
    }
    int64_t width = out->itemsize;
    for (; ndim > 0; ndim--) {
        int axis = order[ndim - 1];
        bool joins = arrays[CONDITION]->strides[axis] == 0 && arrays[X]->strides[axis] == width &&
                     arrays[Y]->strides[axis] == width && out->strides[axis] == width;
        if (!joins || out->shape[axis] > nds_grain() / nds_max(width, 1)) {
            break;
        }
        width *= out->shape[axis];
    }
    for (int k = 0; k < OPERANDS; k++) {
        nds_view *view = &job->views[k];
        nds_walk_init(&view->walk);
        for (int d = 0; d < ndim; d++) {
            int64_t step = arrays[k]->strides[order[d]];
            nds_walk_push(&view->walk, out->shape[order[d]], step, step);
        }
        nds_view_over_walk(view, arrays[k], k == CONDITION ? arrays[k]->itemsize : width);
    }
}

nds_status nds_where(const nds_array *condition, const nds_array *x, const nds_array *y,
                     const nds_array *out, nds_fault *fault) {
    NDS_REQUIRE(nds_is_searchable(condition), "condition is not valid, or its kind is opaque");
    NDS_REQUIRE(nds_have_like_items(x, out) && nds_have_like_items(y, out),
                "x, y and out are not valid arrays of one item size");
    NDS_REQUIRE(nds_have_one_shape(condition, out) && nds_have_one_shape(x, out) &&
                    nds_have_one_shape(y, out),
                "condition, x, y and out differ in shape");
    where_job job;
    plan_views(&job, (const nds_array *[]){condition, x, y, out});
    int64_t width = job.views[OUT].width;
    if (width == 0) {
        return NDS_OK;
    }
    bool wide = width > WIDEST_STAGED;
    job.truth_bits = nds_truth_bits(condition);
    job.batch = STAGING_BYTES / nds_max(condition->itemsize, wide ? 1 : width);
    int64_t cost = 0;
    for (int k = 0; k < OPERANDS; k++) {
        cost += is_scalar(&job.views[k]) ? 0 : nds_view_cost(&job.views[k]);
    }
    nds_parallel_for(job.views[OUT].walk.size, cost, wide ? choose_wide : choose_narrow, &job);
    return NDS_OK;
}
