/* The sum of each row. Up to BLOCK items are added by one vector loop. A longer stretch is split
 * after the largest BLOCK * 2**k items that leave some over, and its two sums are added. */
#include "array/check.h"
#include "ragged/rows.h"
#include "runtime/float_mode.h"
#include "runtime/memory.h"
#include "simd/copy.h"
#include "simd/integers.h"
#include "simd/sums.h"

enum { BLOCK = 512, STAGED = 2048, ROW_BATCH = 512, TILE = 256, ITEMS_AT_ONCE = 16 };
enum { MOST_CHUNKS = 512 };

typedef struct {
    nds_view view;
    nds_rows rows;
    int64_t inner; /* elements in an item */
    nds_addend type;
    bool in_place; /* the elements need no staging */
    bool mean;
    const nds_array *out;
} sum_job;

/* Some elements of consecutive items. */
typedef struct {
    int64_t first;
    int64_t count;
    int64_t column;
    int64_t columns;
} patch;

/* One thread's buffers, which are too large for a small stack. */
typedef struct {
    int64_t raw[STAGED];
    nds_total converted[STAGED];
    nds_total subtotals[]; /* a tile of them for each level of the tree of sums */
} staging;

static int64_t staging_bytes(const sum_job *job, int64_t longest) {
    int64_t subtotals = nds_ceil_log2((uint64_t)longest / BLOCK + 1) * nds_min(job->inner, TILE);
    return (int64_t)(sizeof(staging) + (size_t)subtotals * sizeof(nds_total));
}

/* Returns up to STAGED elements as the job's addends. */
static const char *read_addends(const sum_job *job, int64_t first, int64_t n, staging *room) {
    const nds_view *view = &job->view;
    const char *items = nds_view_read(view, first, n, room->raw);
    if (view->swapped) {
        NDS_SIMD(copy)->swap_bytes((char *)room->raw, items, n, view->width);
        items = (const char *)room->raw;
    }
    if (job->type == NDS_ADD_INTEGERS && view->width < 8) {
        NDS_SIMD(integers)->widen((int64_t *)room->converted, items, n, view->kind == NDS_INT,
                                  view->width);
    } else if (job->type == NDS_ADD_DOUBLES && (view->kind != NDS_FLOAT || view->width < 8)) {
        NDS_SIMD(sums)->to_doubles(room->converted, items, n, view->kind, view->width);
    } else {
        return items;
    }
    return (const char *)room->converted;
}

static void sum_block(const sum_job *job, patch part, nds_total *totals, staging *room) {
    if (job->inner == 1) {
        NDS_SIMD(sums)->sum_rows(totals, read_addends(job, part.first, part.count, room),
                                 (int64_t[]){0, part.count}, 1, job->type);
        return;
    }
    memset(totals, 0, (size_t)part.columns * sizeof *totals);
    int64_t step = job->in_place               ? nds_max(ITEMS_AT_ONCE, STAGED / job->inner)
                   : part.columns < job->inner ? 1
                                               : STAGED / job->inner;
    for (int64_t done = 0; done < part.count; done += step) {
        int64_t n = nds_min(step, part.count - done);
        const char *items = read_addends(job, (part.first + done) * job->inner + part.column,
                                         n * part.columns, room);
        NDS_SIMD(sums)->add_across(totals, items, part.columns, n,
                                   job->inner * (job->type == NDS_ADD_FLOATS ? 4 : 8), job->type);
    }
}

static void add_totals(const sum_job *job, nds_total *totals, const nds_total *more, int64_t n) {
    NDS_SIMD(sums)->add_across(totals, (const char *)more, n, 1, 0,
                               job->type == NDS_ADD_FLOATS ? NDS_ADD_DOUBLES : job->type);
}

static void sum_patch(const sum_job *job, patch part, nds_total *totals, staging *room) {
    if (part.count <= BLOCK) {
        sum_block(job, part, totals, room);
        return;
    }
    patch rest = part;
    part.count = INT64_C(1) << nds_highest_bit((uint64_t)part.count - 1);
    rest.first += part.count, rest.count -= part.count;
    /* Both halves are at most part.count long, so their own subtotals lie at lower levels. */
    nds_total *more =
        room->subtotals + nds_highest_bit((uint64_t)part.count / BLOCK) * part.columns;
    sum_patch(job, part, totals, room);
    sum_patch(job, rest, more, room);
    add_totals(job, totals, more, part.columns);
}

/* For `count` whole rows, or for some columns of one. */
static void store(const sum_job *job, nds_total *totals, int64_t row, int64_t count, int64_t column,
                  int64_t columns) {
    char *out = job->out->data + (row * job->inner + column) * job->out->itemsize;
    if (job->type == NDS_ADD_INTEGERS) {
        memcpy(out, totals, (size_t)(count * columns) * sizeof *totals);
    } else {
        NDS_SIMD(sums)->store_reals(out, totals, job->mean ? job->rows.offsets + row : NULL, count,
                                    columns, job->out->kind, job->out->itemsize);
    }
}

/* How many of the next rows one vector loop can take. */
static int64_t rows_in_a_batch(const sum_job *job, const int64_t *offsets, int64_t left) {
    int64_t room = job->in_place ? INT64_MAX : STAGED / job->inner, count = 0;
    int64_t most = nds_rows_within(offsets, nds_min(left, ROW_BATCH / job->inner), room);
    /* Rows that fit a block together need no look of their own. */
    while (count + 8 <= most && offsets[count + 8] - offsets[count] <= BLOCK) {
        count += 8;
    }
    while (count < most && offsets[count + 1] - offsets[count] <= BLOCK) {
        count++;
    }
    return count;
}

static void sum_batch(const sum_job *job, int64_t row, int64_t count, staging *room) {
    const int64_t *offsets = job->rows.offsets + row, inner = job->inner;
    const char *items =
        read_addends(job, offsets[0] * inner, (offsets[count] - offsets[0]) * inner, room);
    nds_total totals[ROW_BATCH];
    if (inner == 1) {
        NDS_SIMD(sums)->sum_rows(totals, items, offsets, count, job->type);
    } else {
        int64_t step = inner * (job->type == NDS_ADD_FLOATS ? 4 : 8);
        memset(totals, 0, (size_t)(count * inner) * sizeof *totals);
        for (int64_t i = 0; i < count; i++) {
            NDS_SIMD(sums)->add_across(totals + i * inner, items + (offsets[i] - offsets[0]) * step,
                                       inner, offsets[i + 1] - offsets[i], step, job->type);
        }
    }
    store(job, totals, row, count, 0, inner);
}

static nds_status sum_short_rows(const void *context, int64_t row, int64_t end) {
    const sum_job *job = context;
    staging *room =
        nds_allocate(staging_bytes(job, job->rows.offsets[end] - job->rows.offsets[row]), 1);
    if (!room) {
        return NDS_NO_MEMORY;
    }
    nds_float_mode mode = nds_default_float_mode();
    for (int64_t count; row < end; row += nds_max(count, 1)) {
        const int64_t *offsets = job->rows.offsets + row;
        count = rows_in_a_batch(job, offsets, end - row);
        if (count > 0) {
            sum_batch(job, row, count, room);
        }
        for (int64_t column = 0; count == 0 && column < job->inner; column += TILE) {
            patch part = {offsets[0], offsets[1] - offsets[0], column,
                          nds_min(TILE, job->inner - column)};
            nds_total totals[TILE];
            sum_patch(job, part, totals, room);
            store(job, totals, row, 1, column, part.columns);
        }
    }
    nds_restore_float_mode(mode);
    nds_free(room);
    return NDS_OK;
}

/* A long row in chunks of BLOCK * 2**k items, which are whole branches of its tree of sums. */
typedef struct {
    const sum_job *job;
    const int64_t *offsets;
    int64_t chunk_items;
    int64_t tiles;
    nds_total *totals; /* [chunk][inner] */
} long_row;

static int64_t sum_chunks(const void *context, nds_range range) {
    const long_row *self = context;
    const int64_t inner = self->job->inner;
    nds_float_mode mode = nds_default_float_mode();
    staging *room = (staging *)(void *)range.scratch;
    for (int64_t unit = range.first; unit < range.end; unit++) {
        int64_t chunk = unit / self->tiles, column = unit % self->tiles * TILE;
        int64_t first = self->offsets[0] + chunk * self->chunk_items;
        patch part = {first, nds_min(self->chunk_items, self->offsets[1] - first), column,
                      nds_min(TILE, inner - column)};
        sum_patch(self->job, part, self->totals + chunk * inner + column, room);
    }
    nds_restore_float_mode(mode);
    return NDS_NO_FAULT;
}

static nds_status sum_long_row(const void *context, int64_t row) {
    const sum_job *job = context;
    const int64_t *offsets = job->rows.offsets + row, n = offsets[1] - offsets[0];
    long_row self = {job, offsets, BLOCK, nds_ceil_div(job->inner, TILE), NULL};
    while (n / self.chunk_items > MOST_CHUNKS / self.tiles) {
        self.chunk_items *= 2;
    }
    int64_t chunks = nds_ceil_div(n, self.chunk_items);
    self.totals = nds_allocate(chunks * job->inner, sizeof *self.totals);
    if (!self.totals) {
        return NDS_NO_MEMORY;
    }
    int64_t cost = n / chunks * nds_min(TILE, job->inner) * nds_view_cost(&job->view);
    if (nds_parallel_for_with_scratch(chunks * self.tiles, cost,
                                      staging_bytes(job, self.chunk_items), sum_chunks,
                                      &self) != NDS_OK) {
        nds_free(self.totals);
        return NDS_NO_MEMORY;
    }
    nds_float_mode mode = nds_default_float_mode();
    for (int64_t gap = 1; gap < chunks; gap *= 2) {
        for (int64_t chunk = 0; chunk + gap < chunks; chunk += 2 * gap) {
            add_totals(job, self.totals + chunk * job->inner,
                       self.totals + (chunk + gap) * job->inner, job->inner);
        }
    }
    store(job, self.totals, row, 1, 0, job->inner);
    nds_restore_float_mode(mode);
    nds_free(self.totals);
    return NDS_OK;
}

static bool holds_reals(const nds_array *array) {
    return nds_is_array(array) && (array->kind == NDS_FLOAT || array->kind == NDS_BFLOAT);
}

nds_status nds_ragged_sum(const nds_array *values, nds_rows rows, bool mean, const nds_array *out,
                          nds_fault *fault) {
    bool integers = nds_holds_integers(values), wraps = integers && !mean;
    NDS_REQUIRE(integers || holds_reals(values),
                "values is not a valid array of integers or real floats");
    NDS_REQUIRE(nds_is_array(out) && !out->swapped &&
                    (wraps ? nds_holds_integers(out) && out->itemsize == 8 : holds_reals(out)),
                "out is not valid, or its type does not suit the result");
    NDS_TRY(nds_check_row_work(values, rows, out, rows.count, fault));
    sum_job job;
    nds_view_init(&job.view, values);
    job.rows = rows, job.mean = mean, job.out = out;
    job.inner = nds_shape_size(values->ndim - 1, values->shape + 1);
    job.type = wraps                                ? NDS_ADD_INTEGERS
               : !integers && values->itemsize == 4 ? NDS_ADD_FLOATS
                                                    : NDS_ADD_DOUBLES;
    job.in_place = job.view.contiguous && !values->swapped &&
                   (integers ? wraps && values->itemsize == 8 : values->itemsize >= 4);
    int64_t item_cost = 2 + job.inner * nds_view_cost(&job.view);
    nds_row_work work = {item_cost, 1 + 8 * nds_grain() / item_cost, sum_short_rows, sum_long_row};
    return job.inner > 0 ? nds_for_rows(rows, &work, &job) : NDS_OK;
}
