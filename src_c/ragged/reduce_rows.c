/* Counts and searches of each row, by the reducers of dense arrays. */
#include "array/check.h"
#include "array/copy.h"
#include "find/count.h"
#include "find/extremum.h"
#include "ragged/rows.h"
#include "runtime/memory.h"
#include "simd/copy.h"
#include "simd/extremum.h"
#include "simd/select.h"

enum { STAGING_BYTES = 16384, ROW_BATCH = 512, FEW_COLUMNS = 8 };

typedef struct {
    const nds_array *values;
    nds_walk inner; /* over the elements of an item */
    nds_rows rows;
    nds_reducer *reducer;
    const nds_array *out;
    const char *fallback; /* unless NULL, `out` gets the elements found, or else this one */
} reduce_job;

static const char *column_of(const reduce_job *job, int64_t item, int64_t column) {
    int64_t scale = nds_walk_locate(&job->inner, &column, 1);
    return job->values->data + item * job->values->strides[0] + column * scale;
}

/* Copies the element at each row's position. `items` starts at offsets[0]. */
NDS_INLINE void pick(nds_grid out, nds_grid items, const int64_t *offsets, const int64_t *found,
                     int64_t count, const char *fallback, int64_t width) {
    for (int64_t i = 0; i < count; i++) {
        const char *item =
            items.data + (offsets[i] - offsets[0] + nds_max(found[i], 0)) * items.step;
        nds_copy_item(out.data + i * out.step, found[i] < 0 ? fallback : item, width);
    }
}

/* Reduces each row as an array of its own, which works for any shape. */
static nds_status reduce_each(const void *context, int64_t first, int64_t end) {
    const reduce_job *job = context;
    const int64_t *offsets = job->rows.offsets, inner = job->inner.size, width = job->out->itemsize;
    /* The positions found, and where each column starts. */
    int64_t *found = job->fallback ? nds_allocate(2 * inner, sizeof *found) : NULL, scale = 0;
    nds_status status = job->fallback && !found ? NDS_NO_MEMORY : NDS_OK;
    if (found) {
        for (int64_t column = 0; column < inner; column++) {
            found[inner + column] = column;
        }
        scale = nds_walk_locate(&job->inner, found + inner, inner);
    }
    nds_array items = *job->values;
    nds_array result = nds_contiguous(NULL, NDS_INT, 8, items.ndim - 1, items.shape + 1);
    for (int64_t row = first; row < end && status == NDS_OK; row++) {
        char *out = job->out->data + row * inner * width;
        nds_narrow_to(&items, job->values, offsets[row], offsets[row + 1]);
        result.data = found ? (char *)found : out;
        status = nds_reduce(&items, 1, job->reducer, &result);
        for (int64_t i = 0; found && status == NDS_OK && i < inner; i++) {
            int64_t at = found[i] * items.strides[0] + found[inner + i] * scale;
            nds_copy_item(out + i * width, found[i] < 0 ? job->fallback : items.data + at, width);
        }
    }
    nds_free(found);
    return status;
}

static nds_status reduce_long_row(const void *job, int64_t row) {
    return reduce_each(job, row, row + 1);
}

static bool needs_swap(const reduce_job *job) {
    return job->values->swapped && job->reducer->needs_native_order;
}

static bool needs_staging(const reduce_job *job) {
    return needs_swap(job) || job->values->strides[0] != job->values->itemsize;
}

/* These are not on the stack, which a long row needs for its dense reduction. */
typedef struct {
    int64_t staging[STAGING_BYTES / 8];
    int64_t values[ROW_BATCH];
    int64_t positions[ROW_BATCH];
} buffers;

static void reduce_column(const reduce_job *job, buffers *own, int64_t first, int64_t count,
                          int64_t column) {
    const int64_t *offsets = job->rows.offsets + first, n = offsets[count] - offsets[0];
    int64_t width = job->values->itemsize, out_width = job->out->itemsize;
    nds_grid source = {(char *)column_of(job, offsets[0], column), 0, job->values->strides[0]};
    const char *items = source.data;
    if (needs_staging(job)) {
        nds_copy_grid((nds_grid){(char *)own->staging, 0, width}, source, 1, n, width);
        items = (const char *)own->staging;
    }
    if (needs_swap(job)) {
        NDS_SIMD(copy)->swap_bytes((char *)own->staging, items, n, width);
    }
    nds_partials results = {.values = own->values, .positions = own->positions};
    job->reducer->rows(job->reducer, results, items, offsets, count);
    const int64_t *answers = job->reducer->finish(job->reducer, results, count);
    nds_grid out = {job->out->data + (first * job->inner.size + column) * out_width, 0,
                    job->inner.size * out_width};
    if (job->fallback) {
        NDS_BY_WIDTH(width, pick, out, source, offsets, answers, count, job->fallback)
    } else {
        nds_copy_grid(out, (nds_grid){(char *)answers, 0, 8}, 1, count, 8);
    }
}

/* Reduces many rows in one call, which suits items of few elements. */
static nds_status reduce_in_batches(const void *context, int64_t first, int64_t end) {
    const reduce_job *job = context;
    int64_t most_items = needs_staging(job) ? STAGING_BYTES / job->values->itemsize : INT64_MAX;
    buffers *own = nds_allocate(1, sizeof *own);
    nds_status status = own ? NDS_OK : NDS_NO_MEMORY;
    for (int64_t count; first < end && status == NDS_OK; first += nds_max(count, 1)) {
        count =
            nds_rows_within(job->rows.offsets + first, nds_min(ROW_BATCH, end - first), most_items);
        if (count == 0) {
            status = reduce_long_row(job, first);
        }
        for (int64_t column = 0; count > 0 && column < job->inner.size; column++) {
            reduce_column(job, own, first, count, column);
        }
    }
    nds_free(own);
    return status;
}

static nds_status reduce_rows(reduce_job *job, nds_fault *fault) {
    const nds_array *values = job->values, *out = job->out;
    NDS_REQUIRE(job->fallback ? nds_have_like_items(values, out)
                              : nds_can_hold_indices(out, INT64_MAX),
                "out is not valid, or its type does not suit the result");
    NDS_TRY(nds_check_row_work(values, job->rows, out, job->rows.count, fault));
    nds_walk_axes(&job->inner, values, (nds_axes){1, values->ndim - 1});
    int64_t item_cost = 4 + job->inner.size * (values->itemsize + 8 * needs_staging(job));
    nds_row_work work = {item_cost, 1 + 8 * nds_grain() / item_cost,
                         job->inner.size <= FEW_COLUMNS ? reduce_in_batches : reduce_each,
                         reduce_long_row};
    return job->inner.size > 0 ? nds_for_rows(job->rows, &work, job) : NDS_OK;
}

nds_status nds_ragged_count_nonzero(const nds_array *values, nds_rows rows, const nds_array *out,
                                    nds_fault *fault) {
    NDS_REQUIRE(nds_is_searchable(values), "values is not valid, or its kind is opaque");

    nds_counter counter;
    nds_counter_init(&counter, values);
    reduce_job job = {.values = values, .rows = rows, .reducer = &counter.base, .out = out};
    return reduce_rows(&job, fault);
}

static nds_status search_rows(const nds_array *values, nds_rows rows, unsigned options,
                              const char *fallback, const nds_array *out, bool *any_empty,
                              nds_fault *fault) {
    NDS_REQUIRE(nds_is_ordered(values), "values is not valid, or its kind has no order");
    NDS_REQUIRE(options <= (NDS_MAXIMUM | NDS_SKIP_NAN), "options are not valid");

    nds_extremum extremum;
    nds_extremum_init(&extremum, values, options);
    reduce_job job = {.values = values,
                      .rows = rows,
                      .reducer = &extremum.base,
                      .out = out,
                      .fallback = fallback};
    nds_status status = reduce_rows(&job, fault);
    if (any_empty) {
        *any_empty = extremum.any_empty;
    }
    return status;
}

nds_status nds_ragged_arg_extremum(const nds_array *values, nds_rows rows, unsigned options,
                                   const nds_array *out, bool *any_empty, nds_fault *fault) {
    return search_rows(values, rows, options, NULL, out, any_empty, fault);
}

typedef struct {
    char *out;
    const char *initial;
    nds_ranking ranking;
} initial_job;

/* Stacks the results on a line of copies of `initial`, and searches down each column. That compares
 * bits, so the floating-point mode does not matter. */
static int64_t apply_initial(const void *context, nds_range range) {
    enum { BATCH = ROW_BATCH / 2 }; /* The search itself needs much of the stack. */
    const initial_job *job = context;
    int64_t width = job->ranking.width, pair[2][BATCH], keys[BATCH], found[BATCH];
    nds_copy_grid((nds_grid){(char *)pair[1], 0, width}, (nds_grid){(char *)job->initial, 0, 0}, 1,
                  BATCH, width);
    for (int64_t first = range.first; first < range.end; first += BATCH) {
        int64_t n = nds_min(BATCH, range.end - first);
        char *out = job->out + first * width;
        uint8_t beaten[BATCH];
        memcpy(pair[0], out, (size_t)(n * width));
        NDS_SIMD(extremum)->lowest_across(keys, found, (const char *)pair, n, 2, sizeof *pair,
                                          &job->ranking);
        for (int64_t i = 0; i < n; i++) {
            beaten[i] = (uint8_t)found[i];
        }
        NDS_SIMD(select)->blend(out, beaten, (const char *)pair[1], out, n, width);
    }
    return NDS_NO_FAULT;
}

nds_status nds_ragged_extremum(const nds_array *values, nds_rows rows, unsigned options,
                               const void *initial, const nds_array *out, bool *any_empty,
                               nds_fault *fault) {
    NDS_REQUIRE(nds_is_ordered(values), "values is not valid, or its kind has no order");
    int64_t width = values->itemsize;
    char fallback[8] = {0};
    if (initial) {
        memcpy(fallback, initial, (size_t)width);
    }
    if (values->swapped) {
        NDS_SIMD(copy)->swap_bytes(fallback, fallback, 1, width);
    }
    NDS_TRY(search_rows(values, rows, options, fallback, out, any_empty, fault));
    int64_t size = nds_shape_size(out->ndim, out->shape);
    if (values->swapped) {
        NDS_SIMD(copy)->swap_bytes(out->data, out->data, size, width);
    }
    if (initial) {
        initial_job job = {out->data, initial, nds_ranking_for(values->kind, width, options)};
        nds_parallel_for(size, 16, apply_initial, &job);
    }
    return NDS_OK;
}
