#include "select/where.h"

#include "array/check.h"
#include "array/items.h"
#include "array/view.h"
#include "find/bit_arrays.h"
#include "find/hits.h"
#include "find/truth.h"
#include "runtime/parallel.h"
#include "simd/masks.h"
#include "simd/select.h"

enum { CONDITION, X, Y, OUT, OPERANDS };
enum { STAGING_BYTES = 5120, WIDEST_STAGED = 64, SHORT_LINE = 32, AHEAD = 8 };

typedef struct {
    nds_view views[OPERANDS];
    const uint64_t *words; /* of a packed condition, whose steps count bits; else NULL */
    uint64_t truth_bits;
    int64_t batch;
    bool past_cache;
} where_job;

/* Items a fixed step apart. */
typedef struct {
    char *data;
    int64_t step;
} series;

NDS_INLINE const char *chosen(uint8_t flag, uintptr_t y, uintptr_t to_x) {
    return (const char *)(y + (to_x & (0 - (uintptr_t)(flag != 0))));
}

NDS_INLINE void choose_items(series out, const uint8_t *flags, series x, series y, int64_t n,
                             int64_t width) {
    uintptr_t at = (uintptr_t)y.data, step = (uintptr_t)y.step;
    uintptr_t to_x = (uintptr_t)x.data - at, drift = (uintptr_t)x.step - step;
#pragma GCC unroll 4
    for (int64_t i = 0; i < n; i++, at += step, to_x += drift) {
        if (width > WIDEST_STAGED && i + AHEAD < n) {
            nds_prefetch_item(chosen(flags[i + AHEAD], at + AHEAD * step, to_x + AHEAD * drift),
                              width);
        }
        const char *from = chosen(flags[i], at, to_x);
        if (width <= 32 || from != out.data + i * out.step) {
            nds_copy_item(out.data + i * out.step, from, width);
        }
    }
}

static bool blends(int64_t width) {
    return width <= 8 && (width & (width - 1)) == 0;
}

static void choose(series out, const uint8_t *flags, series x, series y, int64_t n, int64_t width,
                   bool past_cache) {
    if (blends(width) && out.step == width && x.step == width && y.step == width) {
        (past_cache ? NDS_SIMD(select)->blend_past_cache
                    : NDS_SIMD(select)->blend)(out.data, flags, x.data, y.data, n, width);
    } else {
        NDS_BY_WIDTH(width, choose_items, out, flags, x, y, n)
    }
}

static const uint8_t *read_flags(const where_job *job, int64_t first, int64_t n, void *staging,
                                 uint8_t *flags) {
    const nds_view *condition = &job->views[CONDITION];
    if (job->words) {
        nds_unpack_walk(flags, job->words, &condition->walk, first, n);
        return flags;
    }
    if (condition->width == 1) {
        return (const uint8_t *)nds_view_read(condition, first, n, flags);
    }
    const char *items = nds_view_read(condition, first, n, staging);
    NDS_SIMD(masks)->truth(flags, items, n, job->truth_bits, condition->width);
    return flags;
}

static bool is_scalar(const nds_view *view) {
    return view->walk.ndim == 1 && view->walk.dims[0].step[NDS_SRC] == 0;
}

/* Returns the operand that all the flags name, or CONDITION if they differ. */
static int sole_choice(const uint8_t *flags, int64_t n) {
    uint64_t words[STAGING_BYTES / 64];
    int64_t sampled = nds_min(n, 64), count = NDS_SIMD(masks)->pack(words, flags, sampled);
    if (count == 0 || count == sampled) {
        count = NDS_SIMD(masks)->pack(words, flags, n);
    }
    return count == 0 ? Y : count == n ? X : CONDITION;
}

/* A long stretch under one flag gets batches of its own. */
static int64_t batch_from(const where_job *job, int64_t first, int64_t end) {
    nds_dim inner = nds_walk_inner(&job->views[CONDITION].walk);
    bool stretches = inner.step[NDS_SRC] == 0 && inner.extent >= job->batch / 4;
    return nds_min(nds_min(job->batch, end - first),
                   stretches ? inner.extent - first % inner.extent : INT64_MAX);
}

/* Operands are read as contiguous batches. */
static int64_t choose_staged(const void *context, nds_range range) {
    const where_job *job = context;
    const nds_view *out = &job->views[OUT];
    int64_t width = out->width;
    int64_t staging[OPERANDS][STAGING_BYTES / 8];
    series sources[OPERANDS] = {{NULL, 0}};
    for (int64_t first = range.first, n; first < range.end; first += n) {
        n = batch_from(job, first, range.end);
        const uint8_t *flags =
            read_flags(job, first, n, staging[OUT], (uint8_t *)staging[CONDITION]);
        int sole = sole_choice(flags, n);
        series target = {nds_view_target(out, 0, first, staging[OUT]), width};
        if (sole != CONDITION) {
            const char *items = nds_view_read(&job->views[sole], first, n, target.data);
            if (items != target.data) {
                memcpy(target.data, items, (size_t)(n * width));
            }
        } else {
            for (int k = X; k <= Y; k++) {
                /* A scalar is staged once, for the longest batch to come. */
                bool scalar = is_scalar(&job->views[k]);
                if (!scalar || !sources[k].data) {
                    int64_t count = scalar ? nds_min(job->batch, range.end - first) : n;
                    sources[k] = (series){
                        (char *)nds_view_read(&job->views[k], first, count, staging[k]), width};
                }
            }
            choose(target, flags, sources[X], sources[Y], n, width, job->past_cache);
        }
        nds_view_commit(out, 0, first, n, staging[OUT]);
    }
    if (job->past_cache) {
        NDS_SIMD(select)->end_past_cache();
    }
    return NDS_NO_FAULT;
}

/* Items stay where they are, so only the chosen one is ever read. */
static int64_t choose_in_place(const void *context, nds_range range) {
    const where_job *job = context;
    int64_t staging[STAGING_BYTES / 8];
    uint8_t buffer[STAGING_BYTES];
    nds_cursor cursors[OPERANDS];
    for (int k = X; k <= OUT; k++) {
        nds_cursor_start(&cursors[k], &job->views[k].walk, range.first, range.end);
    }
    for (int64_t first = range.first; first < range.end; first += job->batch) {
        int64_t left = nds_min(job->batch, range.end - first);
        const uint8_t *flags = read_flags(job, first, left, staging, buffer);
        for (int64_t n; (n = left) > 0; left -= n, flags += n) {
            for (int k = X; k <= OUT; k++) {
                n = nds_min(n, nds_left_in_line(&cursors[k]));
            }
            series runs[OPERANDS];
            for (int k = X; k <= OUT; k++) {
                nds_tile run;
                nds_next_run(&cursors[k], n, &run);
                runs[k] = (series){job->views[k].data + run.offset[NDS_SRC],
                                   nds_walk_inner(&job->views[k].walk).step[NDS_SRC]};
            }
            choose(runs[OUT], flags, runs[X], runs[Y], n, job->views[OUT].width, false);
        }
    }
    return NDS_NO_FAULT;
}

/* Staging pays if it leads to vectors of many items, or joins short lines. */
static bool suits_staging(const where_job *job) {
    int64_t width = job->views[OUT].width;
    bool packed = true, short_lines = false;
    for (int k = X; k <= OUT; k++) {
        packed &= job->views[k].contiguous || (blends(width) && is_scalar(&job->views[k]));
        short_lines |= nds_walk_inner(&job->views[k].walk).extent < SHORT_LINE;
    }
    /* Past the cache, reading both strided operands costs more than vectors save. */
    bool cached = job->views[OUT].walk.size * width <= 4 * nds_grain();
    return width <= WIDEST_STAGED &&
           (packed || short_lines || (blends(width) && (width < 8 || cached)));
}

/* Visits the axes in the output's memory order. Those that one flag covers, and that are contiguous
 * in the other operands, become part of the item. */
static void plan_views(where_job *job, const nds_array *const *arrays) {
    const nds_array *out = arrays[OUT];
    int order[NDS_MAX_DIMS], ndim = nds_memory_order(out, 0, order);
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
        nds_view_init_in_order(view, arrays[k], 0, order, ndim);
        nds_view_over_walk(view, arrays[k], k == CONDITION ? arrays[k]->itemsize : width);
    }
}

static nds_status where(const nds_array *condition, const uint64_t *words, const nds_array *x,
                        const nds_array *y, const nds_array *out, nds_fault *fault) {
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
    bool staged = suits_staging(&job);
    job.past_cache = job.views[OUT].contiguous && out->data != x->data && out->data != y->data &&
                     nds_outgrows_cache(job.views[OUT].walk.size * width);
    job.words = words;
    job.truth_bits = nds_truth_bits(condition);
    job.batch = STAGING_BYTES / nds_max(condition->itemsize, staged ? width : 1);
    int64_t cost = 0;
    for (int k = 0; k < OPERANDS; k++) {
        cost += is_scalar(&job.views[k]) ? 0 : nds_view_cost(&job.views[k]);
    }
    nds_parallel_for(job.views[OUT].walk.size, cost, staged ? choose_staged : choose_in_place,
                     &job);
    return NDS_OK;
}

nds_status nds_where(const nds_array *condition, const nds_array *x, const nds_array *y,
                     const nds_array *out, nds_fault *fault) {
    NDS_REQUIRE(nds_is_searchable(condition), "condition is not valid, or its kind is opaque");
    return where(condition, NULL, x, y, out, fault);
}

nds_status nds_where_bits(const nds_array *bits, const nds_array *x, const nds_array *y,
                          const nds_array *out, nds_fault *fault) {
    NDS_REQUIRE(nds_is_array(out) && out->ndim >= bits->ndim,
                "out is not valid, or has fewer axes than the mask");
    nds_array broadcast = *bits;
    broadcast.ndim = out->ndim;
    for (int axis = 0, own = bits->ndim - out->ndim; axis < out->ndim; axis++, own++) {
        bool repeats = own < 0 || bits->shape[own] == 1;
        broadcast.shape[axis] = repeats ? out->shape[axis] : bits->shape[own];
        broadcast.strides[axis] = repeats ? 0 : bits->strides[own];
    }
    return where(&broadcast, (const uint64_t *)(void *)bits->data, x, y, out, fault);
}

nds_status nds_hits_where(const nds_hits *hits, int ndim, const int64_t *shape, const nds_array *x,
                          const nds_array *y, const nds_array *out, nds_fault *fault) {
    nds_array bits;
    NDS_TRY(nds_hits_lay_out(hits, ndim, shape, &bits, fault));
    return nds_where_bits(&bits, x, y, out, fault);
}
