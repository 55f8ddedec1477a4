/* Up to BLOCK items are reduced by one vector loop. A longer stretch is split after the largest
 * BLOCK * 2**k items that leave some over, and its two totals are merged. */
#include "ragged/row_totals.h"

#include "array/check.h"
#include "ragged/line_reader.h"
#include "ragged/rows.h"
#include "runtime/float_mode.h"
#include "runtime/memory.h"
#include "simd/extremum.h"

enum { BLOCK = 512, ROW_BATCH = 512, TOTALS = 2048, TILE = 256, ITEMS_AT_ONCE = 16 };
enum { MOST_CHUNKS = 512, SHORTEST_VECTOR_SEARCH = 16 };

typedef struct {
    nds_row_reduction work;
    nds_line_source source;
    int64_t inner;     /* elements in an item, where a complex number has two */
    int64_t out_width; /* of such an element */
    enum { ADDS, ADDS_TIMES, SEARCHES } method;
    int64_t words; /* the nds_totals that one element's state takes */
    nds_ranking by;
    /* Any thread may lower these. */
    nds_atomic first_empty, first_overflow;
} totals_job;

/* One thread's scratch. */
typedef struct {
    nds_line_buffers reading;
    int64_t offsets[ROW_BATCH + 1]; /* of any batch, if the rows have one length */
    nds_total totals[2 * TOTALS];
    nds_total subtotals[]; /* a tile of them for each level of the tree */
} buffers;

static int64_t buffer_bytes(const totals_job *job, int64_t longest) {
    int64_t subtotals = nds_ceil_log2((uint64_t)longest / BLOCK + 1) * nds_min(job->inner, TILE);
    return (int64_t)(sizeof(buffers) + (size_t)(subtotals * job->words) * sizeof(nds_total));
}

static int64_t offset_of(const totals_job *job, int64_t row) {
    return job->work.rows.offsets ? job->work.rows.offsets[row] : row * job->work.length;
}

/* ---- The steps of each method ---- */

static void accumulate(const totals_job *job, nds_total *totals, nds_lines lines,
                       const int64_t *offsets, int64_t count, bool fresh) {
    if (job->method == ADDS) {
        NDS_SIMD(lines)->add(totals, &lines, offsets, count, fresh);
    } else if (job->method == ADDS_TIMES) {
        NDS_SIMD(lines)->add_times((nds_time_sum *)totals, &lines, offsets, count, fresh);
    } else {
        NDS_SIMD(lines)->keep_best((int64_t *)totals, &lines, offsets, count, fresh, &job->by);
    }
}

static void merge_totals(const totals_job *job, nds_total *totals, const nds_total *later,
                         int64_t n) {
    if (job->method == ADDS) {
        NDS_SIMD(sums)->merge(totals, later, n, job->source.use == NDS_AS_REALS);
    } else if (job->method == SEARCHES) {
        nds_lines line = {.items = (const char *)later, .columns = n, .type = NDS_ADD_INTEGERS};
        accumulate(job, totals, line, (int64_t[]){0, 1}, 1, false);
    } else {
        nds_time_sum *sums = (nds_time_sum *)totals;
        for (int64_t i = 0; i < n; i++) {
            sums[i] = nds_add_times(sums[i], ((const nds_time_sum *)later)[i]);
        }
    }
}

/* Some columns of one row, or all columns of several. */
typedef struct {
    int64_t row, count;
    int64_t first;          /* the first item of that row */
    const int64_t *offsets; /* of that row and the next ones, but for a common shift */
    int64_t column, columns;
} results;

static void store_times(totals_job *job, char *out, const nds_time_sum *sums, results some) {
    for (int64_t row = 0, i = 0; row < some.count; row++) {
        int64_t length = some.offsets[row + 1] - some.offsets[row], time;
        for (int64_t end = i + some.columns; i < end; i++) {
            if (job->work.reduction == NDS_MEAN) {
                time = nds_mean_of_times(sums[i], length);
            } else if (!nds_sum_of_times(sums[i], &time)) {
                nds_atomic_lower(&job->first_overflow, some.row * job->inner + some.column + i);
            }
            nds_store64(out + 8 * i, (uint64_t)time);
        }
    }
}

NDS_INLINE void store_low_bytes(char *out, const nds_total *totals, int64_t n, int64_t width) {
    for (int64_t i = 0; i < n; i++) {
        memcpy(out + i * width, &totals[i], (size_t)nds_min(width, 8));
    }
}

static void fill_empty_rows(totals_job *job, char *out, results some) {
    const char *empty = job->work.empty;
    const int64_t width = job->out_width, parts = job->work.out->itemsize / width;
    for (int64_t row = 0; row < some.count; row++, out += some.columns * width) {
        if (some.offsets[row + 1] > some.offsets[row]) {
            continue;
        }
        nds_atomic_lower(&job->first_empty, some.row + row);
        for (int64_t i = 0; i < some.columns; i++) {
            nds_copy_item(out + i * width, empty ? empty + (i & (parts - 1)) * width : (char[8]){0},
                          width);
        }
    }
}

static void store(totals_job *job, nds_total *totals, results some) {
    const nds_row_reduction *work = &job->work;
    char *out = work->out->data + (some.row * job->inner + some.column) * job->out_width;
    if (job->method == ADDS_TIMES) {
        store_times(job, out, (nds_time_sum *)totals, some);
    } else if (job->source.use == NDS_AS_REALS) {
        if (work->divisors) {
            NDS_SIMD(sums)->divide(totals, work->divisors + some.row, some.count, some.columns);
        }
        bool by_length = work->reduction == NDS_MEAN && !work->divisors;
        NDS_SIMD(sums)->store_reals(out, totals, by_length ? some.offsets : NULL, some.count,
                                    some.columns, work->out->kind, job->out_width);
    } else {
        NDS_BY_WIDTH(job->out_width, store_low_bytes, out, totals, some.count * some.columns)
    }
    if (work->empty || job->method == SEARCHES) {
        fill_empty_rows(job, out, some);
    }
}

/* ---- Rows that one thread reduces ---- */

/* For packed items of 4 or 8 bytes. Vectors run along each row, since it has only one column. It
 * is not inlined, which keeps its locals off the stack of the other methods. */
static NDS_NOINLINE void search_rows(const totals_job *job, nds_total *totals, const char *items,
                                     const int64_t *offsets, int64_t count) {
    _Static_assert(BLOCK * 8 <= NDS_LONGEST_LANE, "a block must be searched at once");
    const int64_t width = job->by.width;
    for (int64_t row = 0; row < count; row++) {
        int64_t n = offsets[row + 1] - offsets[row], key, position;
        if (n > 0) { /* fill_empty_rows() sees to the others. */
            NDS_SIMD(extremum)->lowest_of_lanes(&key, &position, items, n, 1, 0, &job->by);
        }
        totals[row].integer =
            (uint64_t)(n > 0 ? nds_load_index(items, position, width) : nds_worst_item(job->by));
        items += n * width;
    }
}

/* Sets the totals of rows whose lines can all be read at once. */
static void total_lines(totals_job *job, nds_total *totals, int64_t first, const int64_t *offsets,
                        int64_t count, buffers *own) {
    nds_patch all = {first, offsets[count] - offsets[0], 0, job->inner};
    nds_lines lines = nds_read_lines(&job->source, all, &own->reading);
    if (job->inner == 1 && job->method == ADDS) {
        NDS_SIMD(sums)->sum_rows(totals, lines.items, offsets, count, lines.type);
    } else if (job->inner == 1 && job->method == SEARCHES && lines.step == job->by.width &&
               all.count >= SHORTEST_VECTOR_SEARCH * count) {
        search_rows(job, totals, lines.items, offsets, count);
    } else {
        accumulate(job, totals, lines, offsets, count, true);
    }
}

static void total_block(totals_job *job, nds_patch part, nds_total *totals, buffers *own) {
    if (job->inner == 1) {
        total_lines(job, totals, part.first, (int64_t[]){0, part.count}, 1, own);
        return;
    }
    int64_t step = nds_lines_at_once(&job->source, part.columns), end = part.first + part.count;
    if (!job->source.picked) { /* The lines should stay in the cache for all their columns. */
        step = nds_min(step, nds_max(ITEMS_AT_ONCE, NDS_STAGED / job->inner));
    }
    for (bool fresh = true; fresh || part.first < end; part.first += step, fresh = false) {
        part.count = nds_min(step, end - part.first);
        accumulate(job, totals, nds_read_lines(&job->source, part, &own->reading),
                   (int64_t[]){0, part.count}, 1, fresh);
    }
}

static void total_patch(totals_job *job, nds_patch part, nds_total *totals, buffers *own) {
    if (part.count <= BLOCK) {
        total_block(job, part, totals, own);
        return;
    }
    nds_patch rest = part;
    part.count = INT64_C(1) << nds_highest_bit((uint64_t)part.count - 1);
    rest.first += part.count, rest.count -= part.count;
    /* Both halves are at most part.count long, so their own subtotals lie at lower levels. */
    nds_total *later =
        own->subtotals + nds_highest_bit((uint64_t)part.count / BLOCK) * part.columns * job->words;
    total_patch(job, part, totals, own);
    total_patch(job, rest, later, own);
    merge_totals(job, totals, later, part.columns);
}

/* The next rows that one vector loop can take, which may be none. */
static results next_batch(const totals_job *job, int64_t row, int64_t end, buffers *own) {
    int64_t most =
        job->inner > BLOCK ? 0 : nds_min(end - row, nds_min(ROW_BATCH, TOTALS / job->inner));
    int64_t lines = most ? nds_lines_at_once(&job->source, job->inner) : 0, count = 0;
    if (!job->work.rows.offsets) {
        int64_t length = job->work.length;
        count = length > BLOCK ? 0 : nds_min(most, lines / nds_max(length, 1));
        return (results){row, count, row * length, own->offsets, 0, job->inner};
    }
    const int64_t *offsets = job->work.rows.offsets + row;
    /* Rows that fit a block together need no look of their own. */
    while (count + 8 <= most && offsets[count + 8] - offsets[count] <= BLOCK &&
           offsets[count + 8] - offsets[0] <= lines) {
        count += 8;
    }
    while (count < most && offsets[count + 1] - offsets[count] <= BLOCK &&
           offsets[count + 1] - offsets[0] <= lines) {
        count++;
    }
    return (results){row, count, offsets[0], offsets, 0, job->inner};
}

static nds_status total_short_rows(const void *context, int64_t row, int64_t end) {
    totals_job *job = *(totals_job *const *)context;
    buffers *own = nds_allocate(buffer_bytes(job, offset_of(job, end) - offset_of(job, row)), 1);
    if (!own) {
        return NDS_NO_MEMORY;
    }
    for (int64_t i = 0; !job->work.rows.offsets && i <= nds_min(end - row, ROW_BATCH); i++) {
        own->offsets[i] = i * job->work.length;
    }
    nds_float_mode mode = nds_default_float_mode();
    while (row < end) {
        results some = next_batch(job, row, end, own);
        if (some.count > 0) {
            if (job->source.in_place && job->source.picked) {
                int64_t bytes = job->inner * job->out_width;
                nds_prefetch_span(job->work.out->data, row * bytes, some.count * bytes);
            }
            if (job->work.rows.offsets ||
                !nds_sum_raw_rows(&job->source, row, job->work.length, some.count, own->totals)) {
                total_lines(job, own->totals, some.first, some.offsets, some.count, own);
            }
            store(job, own->totals, some);
        }
        for (int64_t column = 0; some.count == 0 && column < job->inner; column += TILE) {
            nds_patch part = {some.first, some.offsets[1] - some.offsets[0], column,
                              nds_min(TILE, job->inner - column)};
            total_patch(job, part, own->totals, own);
            store(job, own->totals,
                  (results){row, 1, some.first, some.offsets, column, part.columns});
        }
        row += nds_max(some.count, 1);
    }
    nds_restore_float_mode(mode);
    nds_free(own);
    return NDS_OK;
}

/* ---- A long row, in chunks of BLOCK * 2**k items, which are whole branches of its tree ---- */

typedef struct {
    totals_job *job;
    int64_t offsets[2];
    int64_t chunk_items;
    int64_t tiles;
    nds_total *totals; /* [chunk][inner] */
} long_row;

static nds_total *totals_of(const long_row *self, int64_t chunk, int64_t column) {
    return self->totals + (chunk * self->job->inner + column) * self->job->words;
}

static int64_t total_chunks(const void *context, nds_range range) {
    const long_row *self = context;
    nds_float_mode mode = nds_default_float_mode();
    for (int64_t unit = range.first; unit < range.end; unit++) {
        int64_t chunk = unit / self->tiles, column = unit % self->tiles * TILE;
        int64_t first = self->offsets[0] + chunk * self->chunk_items;
        nds_patch part = {first, nds_min(self->chunk_items, self->offsets[1] - first), column,
                          nds_min(TILE, self->job->inner - column)};
        total_patch(self->job, part, totals_of(self, chunk, column),
                    (buffers *)(void *)range.scratch);
    }
    nds_restore_float_mode(mode);
    return NDS_NO_FAULT;
}

static void merge_chunks(const long_row *self, int64_t row, int64_t chunks) {
    totals_job *job = self->job;
    nds_float_mode mode = nds_default_float_mode();
    for (int64_t gap = 1; gap < chunks; gap *= 2) {
        for (int64_t chunk = 0; chunk + gap < chunks; chunk += 2 * gap) {
            merge_totals(job, totals_of(self, chunk, 0), totals_of(self, chunk + gap, 0),
                         job->inner);
        }
    }
    store(job, self->totals, (results){row, 1, self->offsets[0], self->offsets, 0, job->inner});
    nds_restore_float_mode(mode);
}

static nds_status total_long_row(const void *context, int64_t row) {
    totals_job *job = *(totals_job *const *)context;
    long_row self = {job,
                     {offset_of(job, row), offset_of(job, row + 1)},
                     BLOCK,
                     nds_ceil_div(job->inner, TILE),
                     NULL};
    int64_t n = self.offsets[1] - self.offsets[0];
    while (n / self.chunk_items > MOST_CHUNKS / self.tiles) {
        self.chunk_items *= 2;
    }
    int64_t chunks = nds_ceil_div(n, self.chunk_items);
    self.totals = nds_allocate(chunks * job->inner, job->words * (int64_t)sizeof *self.totals);
    if (!self.totals) {
        return NDS_NO_MEMORY;
    }
    int64_t cost = n / chunks * nds_line_cost(&job->source, nds_min(TILE, job->inner));
    nds_status status = nds_parallel_for_with_scratch(
        chunks * self.tiles, cost, buffer_bytes(job, self.chunk_items), total_chunks, &self);
    if (status == NDS_OK) {
        merge_chunks(&self, row, chunks);
    }
    nds_free(self.totals);
    return status;
}

/* ---- All rows ---- */

static int64_t total_even_rows(const void *job, nds_range rows) {
    return total_short_rows(job, rows.first, rows.end) == NDS_OK ? NDS_NO_FAULT : rows.first;
}

static nds_status share_rows(totals_job *job) {
    const nds_rows rows = job->work.rows;
    int64_t item_cost = 2 + nds_line_cost(&job->source, job->inner), length = job->work.length;
    nds_row_work work = {item_cost, 1 + 8 * nds_grain() / item_cost, total_short_rows,
                         total_long_row};
    if (rows.offsets) {
        return nds_for_rows(rows, &work, &job);
    }
    if (length < work.long_from) {
        int64_t failed =
            nds_parallel_for(rows.count, (length + 1) * item_cost, total_even_rows, &job);
        return failed == NDS_NO_FAULT ? NDS_OK : NDS_NO_MEMORY;
    }
    for (int64_t row = 0; row < rows.count; row++) {
        NDS_TRY(total_long_row(&job, row));
    }
    return NDS_OK;
}

static bool holds_whole_numbers(const nds_array *array) {
    return array->kind == NDS_BOOL || array->kind == NDS_INT || array->kind == NDS_UINT;
}

static bool holds_reals(const nds_array *array) {
    return array->kind == NDS_FLOAT || array->kind == NDS_BFLOAT;
}

bool nds_suits_row_totals(const nds_array *out, const nds_array *values, const nds_array *weights,
                          nds_reduction reduction) {
    if (!nds_is_array(out) || out->swapped ||
        (weights && !holds_whole_numbers(weights) && !holds_reals(weights))) {
        return false;
    }
    if (reduction == NDS_MIN || reduction == NDS_MAX || values->kind == NDS_TIME) {
        return !weights && nds_is_ordered(values) && out->kind == values->kind &&
               out->itemsize == values->itemsize;
    }
    if (values->kind == NDS_COMPLEX) {
        return out->kind == NDS_COMPLEX && values->ndim < NDS_MAX_DIMS;
    }
    bool wraps = reduction == NDS_SUM && holds_whole_numbers(values) &&
                 (!weights || holds_whole_numbers(weights));
    return wraps ? nds_holds_integers(out) && out->itemsize == 8
                 : values->kind != NDS_OPAQUE && holds_reals(out);
}

static void plan(totals_job *job, nds_array *values) {
    const nds_row_reduction *work = &job->work;
    job->out_width = work->out->itemsize;
    if (values->kind == NDS_COMPLEX) { /* Its parts become an axis. */
        values->kind = NDS_FLOAT, values->itemsize /= 2, job->out_width /= 2;
        values->shape[values->ndim] = 2, values->strides[values->ndim++] = values->itemsize;
    }
    bool searches = work->reduction == NDS_MIN || work->reduction == NDS_MAX;
    job->method = searches ? SEARCHES : values->kind == NDS_TIME ? ADDS_TIMES : ADDS;
    job->words = job->method == ADDS_TIMES ? 2 : 1;
    if (searches) { /* The reader makes a bool 0 or 1. */
        job->by = nds_ranking_for(values->kind == NDS_BOOL ? NDS_UINT : values->kind,
                                  values->itemsize, work->reduction == NDS_MAX ? NDS_MAXIMUM : 0);
    }
    nds_element_use use = job->method != ADDS             ? NDS_AS_BITS
                          : nds_holds_integers(work->out) ? NDS_AS_INTEGERS
                                                          : NDS_AS_REALS;
    nds_line_source_init(&job->source, values, work->flat, work->indices, work->weights, use);
    job->inner = job->source.inner;
}

nds_status nds_total_rows(nds_row_reduction work, int64_t *first_empty, nds_fault *fault) {
    totals_job job = {.work = work, .first_empty = NDS_NO_FAULT, .first_overflow = NDS_NO_FAULT};
    nds_array values = *work.values;
    plan(&job, &values);
    NDS_TRY(job.inner > 0 ? share_rows(&job) : NDS_OK);
    if (first_empty && job.method == SEARCHES) {
        int64_t row = nds_atomic_load(&job.first_empty);
        *first_empty = row == NDS_NO_FAULT ? -1 : row;
    }
    NDS_TRY(nds_report(nds_atomic_load(&job.source.first_bad), NDS_OUT_OF_BOUNDS, fault));
    return nds_report(nds_atomic_load(&job.first_overflow), NDS_OVERFLOW, fault);
}

nds_status nds_ragged_sum(const nds_array *values, nds_rows rows, bool mean, const nds_array *out,
                          nds_fault *fault) {
    nds_row_reduction work = {
        .values = values, .rows = rows, .reduction = mean ? NDS_MEAN : NDS_SUM, .out = out};
    NDS_REQUIRE(nds_is_searchable(values), "values is not valid, or its kind is opaque");
    NDS_REQUIRE(nds_suits_row_totals(out, values, NULL, work.reduction),
                "out is not valid, or its type does not suit the result");
    NDS_TRY(nds_check_row_work(values, rows, out, rows.count, fault));
    return nds_total_rows(work, NULL, fault);
}
