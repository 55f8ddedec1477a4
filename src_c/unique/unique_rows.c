/* Rows are told apart in rounds, by partition refinement. A round packs into one key each row's id
 * from the round before, and as many of the row's next bits as fit. A column needs only the bits in
 * which its keys differ, so coordinates and short words take one round. Long rows take few too,
 * since the rounds end as soon as every row is found to equal the first one with its id. */
#include "unique/unique_rows.h"

#include <string.h>

#include "array/items.h"
#include "runtime/atomic.h"
#include "runtime/memory.h"
#include "runtime/parallel.h"
#include "unique/item_keys.h"

enum { WINDOW = 32 };   /* The most columns that are measured or packed at once. */
enum { FEW_ROWS = 32 }; /* that stay in the cache while they are compared column by column */

/* The bits of a column that go into a key: `count` of them, above the lowest `dropped`. */
typedef struct {
    int64_t lowest;
    int dropped, count;
} field;

/* The calling thread writes all of this between loops, apart from the atomics. Any thread may widen
 * a range while the window is measured, and set `rows_differ` while rows are compared. */
typedef struct {
    const nds_array *table;
    nds_walk down, across; /* over the rows, and over the columns */
    int64_t rows, columns;
    /* After the table's columns comes one more, which breaks ties between rows that hold NaN. */
    int64_t window_start, window_size;
    nds_view window;
    nds_atomic lowest[WINDOW], highest[WINDOW];
    int bits_left[WINDOW];
    field fields[WINDOW];
    int key_bits;
    nds_id_output ids;    /* from the round before; its data is NULL in the first */
    nds_id_output firsts; /* of each id, while rows are compared */
    nds_atomic rows_differ;
} refinement;

NDS_INLINE int64_t entry_of(nds_id_output list, int64_t i) {
    return nds_load_index(list.data, i, list.width);
}

static bool is_at_tie_breaker(const refinement *self) {
    return self->window_start == self->columns;
}

static int64_t rows_per_batch(const refinement *self) {
    return NDS_KEY_BATCH / nds_max(self->window_size, 1);
}

static int64_t window_cost(const refinement *self) {
    int64_t columns = is_at_tie_breaker(self) ? self->columns : self->window_size;
    return 8 + columns * (nds_view_cost(&self->window) + 8);
}

/* The tie-breaker of a row is its position plus one if it holds NaN, and otherwise 0. */
static void read_tie_breakers(const refinement *self, int64_t first, int64_t n, int64_t *out) {
    int64_t keys[NDS_KEY_BATCH], end = (first + n) * self->columns;
    int64_t nan = nds_sorting_order(self->table->kind, self->table->itemsize).skipped_key;
    memset(out, 0, (size_t)n * 8);
    for (int64_t item = first * self->columns; item < end; item += NDS_KEY_BATCH) {
        int64_t batch = nds_min(NDS_KEY_BATCH, end - item);
        nds_read_item_keys(&self->window, item, batch, keys);
        for (int64_t i = 0; i < batch; i++) {
            if (NDS_UNLIKELY(keys[i] == nan)) {
                int64_t row = (item + i) / self->columns;
                out[row - first] = row + 1;
            }
        }
    }
}

/* Writes the window's keys for up to rows_per_batch() rows, in C order. */
static void read_window(const refinement *self, int64_t first, int64_t n, int64_t *keys) {
    if (is_at_tie_breaker(self)) {
        read_tie_breakers(self, first, n, keys);
    } else {
        nds_read_item_keys(&self->window, first * self->window_size, n * self->window_size, keys);
    }
}

static int64_t measure_rows(const void *job, nds_range rows) {
    refinement *self = *(refinement *const *)job;
    int64_t keys[NDS_KEY_BATCH], lowest[WINDOW], highest[WINDOW], size = self->window_size;
    for (int64_t column = 0; column < size; column++) {
        lowest[column] = INT64_MAX;
        highest[column] = INT64_MIN;
    }
    for (int64_t first = rows.first, n; first < rows.end; first += n) {
        n = nds_min(rows_per_batch(self), rows.end - first);
        read_window(self, first, n, keys);
        for (int64_t column = 0; column < size; column++) {
            int64_t low = lowest[column], high = highest[column];
            for (int64_t i = column; i < n * size; i += size) {
                low = nds_min(low, keys[i]);
                high = nds_max(high, keys[i]);
            }
            lowest[column] = low;
            highest[column] = high;
        }
    }
    for (int64_t column = 0, known; column < size; column++) {
        nds_atomic_lower(&self->lowest[column], lowest[column]);
        while ((known = nds_atomic_load(&self->highest[column])) < highest[column] &&
               !nds_atomic_replace(&self->highest[column], known, highest[column])) {
        }
    }
    return NDS_NO_FAULT;
}

/* Moves the window on and measures its columns. Returns false if no column is left. */
static bool open_next_window(refinement *self) {
    const nds_array *table = self->table;
    int64_t start = self->window_start + self->window_size, left = self->columns - start;
    bool can_hold_nan = nds_sorting_order(table->kind, table->itemsize).skips && self->columns > 0;
    if (left < 0 || (left == 0 && !can_hold_nan)) {
        return false;
    }
    self->window_start = start;
    if (left == 0) {
        self->window_size = 1;
        nds_view_init(&self->window, table);
    } else { /* A window's columns lie evenly spaced. */
        nds_dim line = nds_walk_inner(&self->across);
        self->window_size = nds_min(line.extent - start % line.extent, WINDOW);
        self->window.walk = self->down;
        nds_walk_push(&self->window.walk, self->window_size, line.step[NDS_SRC],
                      line.step[NDS_SRC]);
        nds_view_over_walk(&self->window, table, table->itemsize);
        self->window.data += nds_walk_offset(&self->across, start);
    }
    for (int64_t column = 0; column < self->window_size; column++) {
        nds_atomic_store(&self->lowest[column], INT64_MAX);
        nds_atomic_store(&self->highest[column], INT64_MIN);
    }
    nds_parallel_for(self->rows, window_cost(self), measure_rows, &self);
    for (int64_t column = 0; column < self->window_size; column++) {
        int64_t lowest = self->fields[column].lowest = nds_atomic_load(&self->lowest[column]);
        uint64_t range = (uint64_t)nds_atomic_load(&self->highest[column]) - (uint64_t)lowest;
        self->bits_left[column] = range ? nds_highest_bit(range) + 1 : 0;
    }
    return true;
}

static bool has_bits_left(const refinement *self) {
    for (int64_t column = 0; column < self->window_size; column++) {
        if (self->bits_left[column] > 0) {
            return true;
        }
    }
    return false;
}

/* Chooses the next round's fields. Returns false if no bit is left in which rows could differ. */
static bool plan_round(refinement *self, int64_t id_count) {
    while (!has_bits_left(self) && open_next_window(self)) {
    }
    bool any = has_bits_left(self);
    self->key_bits = nds_ceil_log2((uint64_t)id_count);
    for (int64_t column = 0; column < self->window_size; column++) {
        field *own = &self->fields[column];
        own->count = (int)nds_min(self->bits_left[column], 64 - self->key_bits);
        own->dropped = self->bits_left[column] -= own->count;
        self->key_bits += own->count;
    }
    return any;
}

static void pack_rows(const void *context, int64_t first, int64_t n, int64_t *out) {
    const refinement *self = context;
    int64_t keys[NDS_KEY_BATCH], size = self->window_size;
    uint64_t *packed = (uint64_t *)out;
    for (int64_t i = 0; i < n; i++) {
        packed[i] = self->ids.data ? (uint64_t)entry_of(self->ids, first + i) : 0;
    }
    for (int64_t done = 0, batch; size > 0 && done < n; done += batch) {
        batch = nds_min(rows_per_batch(self), n - done);
        read_window(self, first + done, batch, keys);
        for (int64_t column = 0; column < size; column++) {
            field own = self->fields[column];
            uint64_t mask = own.count ? UINT64_MAX >> (64 - own.count) : 0;
            for (int64_t i = 0; mask && i < batch; i++) {
                uint64_t offset = (uint64_t)keys[i * size + column] - (uint64_t)own.lowest;
                packed[done + i] = packed[done + i] * (mask + 1) | (offset >> own.dropped & mask);
            }
        }
    }
    /* The keys are signed, so they are centred on zero. */
    uint64_t middle = UINT64_C(1) << nds_max(self->key_bits - 1, 0);
    for (int64_t i = 0; i < n; i++) {
        packed[i] -= middle;
    }
}

/* For a short row, a call of memcmp() would take longer than the comparison. */
NDS_INLINE bool bytes_differ(const char *a, const char *b, int64_t n) {
    if (n < 8 || n > 32) {
        return memcmp(a, b, (size_t)n) != 0;
    }
    uint64_t bits = nds_load64(a + n - 8) ^ nds_load64(b + n - 8);
    for (int64_t i = 0; i < n - 8; i += 8) {
        bits |= nds_load64(a + i) ^ nds_load64(b + i);
    }
    return bits != 0;
}

static int64_t compare_with_firsts(const void *job, nds_range rows) {
    refinement *self = *(refinement *const *)job;
    const char *data = self->table->data;
    int64_t width = self->table->itemsize, pieces = self->columns, firsts[NDS_KEY_BATCH];
    if (self->across.ndim == 1 && self->across.dims[0].step[NDS_SRC] == width) {
        width *= pieces;
        pieces = 1;
    }
    for (int64_t row = rows.first, n; row < rows.end && !nds_atomic_load(&self->rows_differ);
         row += n) {
        /* Only a table with one axis of rows has several columns, and so comes here. */
        const int64_t step = self->down.dims[0].step[NDS_SRC];
        n = nds_min(pieces > 1 ? FEW_ROWS : NDS_KEY_BATCH, rows.end - row);
        for (int64_t i = 0; i < n; i++) {
            firsts[i] = entry_of(self->firsts, entry_of(self->ids, row + i));
        }
        bool differ = false;
        for (int64_t piece = 0; piece < pieces && !differ; piece++) {
            const char *column = data + nds_walk_offset(&self->across, piece);
            for (int64_t i = 0; i < n; i++) {
                differ |=
                    (width > 32 && firsts[i] == row + i)
                        ? false
                        : bytes_differ(column + (row + i) * step, column + firsts[i] * step, width);
            }
        }
        if (differ) {
            nds_atomic_store(&self->rows_differ, true);
        }
    }
    return NDS_NO_FAULT;
}

/* If each row has the very bytes of the first one with its id, only the tie-breaker is left. */
static nds_status skip_columns_if_settled(refinement *self, const nds_factorization *found) {
    if (!(self->firsts.data = nds_allocate(nds_count_distinct(found), self->firsts.width))) {
        return NDS_NO_MEMORY;
    }
    nds_write_distinct(found, NDS_DISTINCT_FIRSTS, self->firsts);
    nds_atomic_store(&self->rows_differ, false);
    nds_parallel_for(self->rows, 64 + self->columns * self->table->itemsize, compare_with_firsts,
                     &self);
    nds_free(self->firsts.data);
    if (!nds_atomic_load(&self->rows_differ)) {
        self->window_start = self->columns;
        self->window_size = 0;
    }
    return NDS_OK;
}

static nds_status keep_ids(refinement *self, nds_factorization *found) {
    if (!self->ids.data && !(self->ids.data = nds_allocate(self->rows, self->ids.width))) {
        return NDS_NO_MEMORY;
    }
    nds_write_ids(found, self->ids);
    return NDS_OK;
}

static nds_status refine(refinement *self, unsigned wanted, nds_factorization **found) {
    plan_round(self, 1);
    for (int64_t round = 1;; round++) {
        nds_key_source source = {.read = pack_rows,
                                 .context = self,
                                 .count = self->rows,
                                 .cost = self->window_size ? window_cost(self) : 8,
                                 .width = self->key_bits <= 32 ? 4 : 8};
        nds_free_factorization(*found);
        NDS_TRY(nds_factorize(&source, wanted | NDS_UNIQUE_INDEX | NDS_UNIQUE_INVERSE, found));
        int64_t distinct = nds_count_distinct(*found);
        if (distinct == self->rows) {
            return NDS_OK;
        }
        /* A comparison may read the whole table, so it is made after 1, 2, 4... rounds. */
        bool compares =
            (round & (round - 1)) == 0 && !is_at_tie_breaker(self) &&
            (has_bits_left(self) || self->window_start + self->window_size < self->columns);
        if (compares) {
            NDS_TRY(keep_ids(self, *found));
            NDS_TRY(skip_columns_if_settled(self, *found));
        }
        if (!plan_round(self, distinct)) {
            return NDS_OK;
        }
        if (!compares) {
            NDS_TRY(keep_ids(self, *found));
        }
    }
}

nds_status nds_factorize_rows(const nds_array *table, int row_axes, unsigned wanted,
                              nds_factorization **out) {
    *out = NULL;
    refinement *self = nds_allocate(1, sizeof *self);
    if (!self) {
        return NDS_NO_MEMORY;
    }
    *self = (refinement){.table = table};
    nds_walk_axes(&self->down, table, (nds_axes){0, row_axes});
    nds_walk_axes(&self->across, table, (nds_axes){row_axes, table->ndim - row_axes});
    self->rows = self->down.size, self->columns = self->across.size;
    self->ids.width = self->firsts.width = self->rows <= INT32_MAX ? 4 : 8;
    nds_status status = refine(self, wanted, out);
    nds_free(self->ids.data);
    nds_free(self);
    return status;
}
