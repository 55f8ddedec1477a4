#include "array/check.h"
#include "array/items.h"
#include "runtime/atomic.h"
#include "runtime/memory.h"
#include "runtime/parallel.h"
#include "unique/item_keys.h"
#include "unique/unique_rows.h"

enum {
    ALL_OPTIONS = NDS_UNIQUE_INDEX | NDS_UNIQUE_INVERSE | NDS_UNIQUE_COUNTS |
    NDS_UNIQUE_NANS_DIFFER | NDS_UNIQUE_UNSORTED | NDS_UNIQUE_FLAT
};

struct nds_unique {
    nds_array items;
    int axes;      /* The first so many count the items or rows, */
    int64_t count; /* of which there are these. */
    nds_view view;
    nds_ranking order;
    unsigned options;
    /* Whether the values are decoded from their keys. Otherwise they are gathered from the items,
     * which takes longer if there are many. */
    bool decodes;
    nds_factorization *found; /* NULL if there are no items */
};

/* NaNs that must differ get keys above infinity's, which rise with their positions. */
static void read_items(const void *context, int64_t first, int64_t n, int64_t *keys) {
    const nds_unique *self = context;
    nds_read_item_keys(&self->view, first, n, keys);
    if ((self->options & NDS_UNIQUE_NANS_DIFFER) && self->order.kind == NDS_KEY_FLOAT) {
        int64_t infinity = self->order.infinity;
        for (int64_t i = 0; i < n; i++) {
            keys[i] = keys[i] > infinity ? infinity + 1 + first + i : keys[i];
        }
    }
}

static nds_status find(nds_unique *self) {
    const nds_array *items = &self->items;
    bool nans_differ = (self->options & NDS_UNIQUE_NANS_DIFFER) && self->order.skips;
    /* Times leave no spare keys for NaT, so they go as rows of one column. */
    if (items->ndim > self->axes || (nans_differ && items->kind == NDS_TIME)) {
        return nds_factorize_rows(items, self->axes, self->options, &self->found);
    }
    self->decodes = !items->swapped && !(self->options & NDS_UNIQUE_UNSORTED);
    nds_view_init(&self->view, items);
    nds_key_source source = {.read = read_items,
                             .context = self,
                             .count = self->count,
                             .cost = nds_view_cost(&self->view),
                             .width = items->itemsize == 8 || nans_differ ? 8 : 4};
    unsigned wanted =
        self->options | (self->decodes ? (unsigned)NDS_KEYS_WANTED : NDS_UNIQUE_INDEX);
    return nds_factorize(&source, wanted, &self->found);
}

nds_status nds_unique_find(const nds_array *items, unsigned options, nds_unique **unique,
                           nds_fault *fault) {
    NDS_REQUIRE(unique, "unique is NULL");
    *unique = NULL;
    NDS_REQUIRE(nds_is_ordered(items) && (items->ndim > 0 || (options & NDS_UNIQUE_FLAT)),
                "items is not a valid array of ordered items, or has no axis");
    NDS_REQUIRE(options <= ALL_OPTIONS, "options are not valid");
    int axes = options & NDS_UNIQUE_FLAT ? items->ndim : 1;
    int64_t count = nds_shape_size(axes, items->shape);
    /* Even the lists for a small part of so many could not be had. */
    nds_unique *self = count <= NDS_MAX_LANE ? nds_allocate(1, sizeof *self) : NULL;
    if (!self) {
        return NDS_NO_MEMORY;
    }
    self->items = *items;
    self->axes = axes;
    self->count = count;
    self->order = nds_sorting_order(items->kind, items->itemsize);
    self->options = options;
    self->decodes = false;
    self->found = NULL;
    nds_status status = count > 0 ? find(self) : NDS_OK;
    if (status != NDS_OK) {
        nds_unique_free(self);
        return status;
    }
    *unique = self;
    return NDS_OK;
}

int64_t nds_unique_count(const nds_unique *unique) {
    return unique && unique->found ? nds_count_distinct(unique->found) : 0;
}

void nds_unique_free(nds_unique *unique) {
    if (unique) {
        nds_free_factorization(unique->found);
        nds_free(unique);
    }
}

typedef struct {
    const nds_unique *unique;
    int64_t key;
    nds_atomic found_at; /* A thread that finds the key sets this, so that later blocks can stop. */
} search;

static int64_t search_items(const void *job, nds_range range) {
    search *self = *(search *const *)job;
    int64_t keys[NDS_KEY_BATCH];
    for (int64_t first = range.first, n; first < range.end; first += n) {
        if (nds_atomic_load(&self->found_at) < first) {
            break;
        }
        n = nds_min(NDS_KEY_BATCH, range.end - first);
        nds_read_item_keys(&self->unique->view, first, n, keys);
        for (int64_t i = 0; i < n; i++) {
            if (keys[i] == self->key) {
                nds_atomic_store(&self->found_at, first + i);
                return first + i;
            }
        }
    }
    return NDS_NO_FAULT;
}

static void copy_item(const nds_unique *self, int64_t position, char *to) {
    const nds_array *items = &self->items;
    nds_copy_item(to, items->data + nds_walk_offset(&self->view.walk, position), items->itemsize);
}

/* A key tells neither the sign of a zero nor the bits of a NaN. If this key is among the distinct
 * ones, its value becomes the first item that has it. */
static void restore_first_item(const nds_unique *self, int64_t key, char *values) {
    int64_t id = 0, found;
    for (int64_t left = nds_unique_count(self); left > 1; left -= left / 2) {
        nds_read_distinct_keys(self->found, id + left / 2, 1, &found);
        id += found <= key ? left / 2 : 0;
    }
    nds_read_distinct_keys(self->found, id, 1, &found);
    if (found == key) {
        search job = {self, key, NDS_NO_FAULT}, *shared = &job;
        int64_t cost = nds_view_cost(&self->view) + 4;
        int64_t position = nds_parallel_for(self->count, cost, search_items, &shared);
        if (position != NDS_NO_FAULT) { /* Another thread may have rewritten the item. */
            copy_item(self, position, values + id * self->items.itemsize);
        }
    }
}

typedef struct {
    const nds_unique *unique;
    char *values;
} decoding;

/* This undoes the ranking. Narrow floats are done in 32 bits, where any CPU has the vectors. */
NDS_INLINE void decode_keys(char *restrict values, const int64_t *keys, int64_t n,
                            nds_ranking order, int64_t width) {
    if (order.kind != NDS_KEY_FLOAT) {
        for (int64_t i = 0; i < n; i++) {
            uint64_t item = ((uint64_t)keys[i] - (uint64_t)order.shift) ^ (uint64_t)order.flip;
            memcpy(values + i * width, &item, (size_t)width);
        }
    } else if (width == 8) {
        for (int64_t i = 0; i < n; i++) {
            uint64_t key = (uint64_t)keys[i], negative = 0 - (key >> 63);
            nds_store64(values + i * 8, ((key ^ negative) - negative) | negative << 63);
        }
    } else {
        for (int64_t i = 0; i < n; i++) {
            uint32_t key = (uint32_t)keys[i], negative = 0 - (key >> 31);
            uint32_t item = ((key ^ negative) - negative) | negative << (8 * width - 1);
            memcpy(values + i * width, &item, (size_t)width);
        }
    }
}

static int64_t decode(const void *context, nds_range ids) {
    const decoding *job = context;
    const nds_unique *self = job->unique;
    int64_t keys[NDS_KEY_BATCH], width = self->items.itemsize, infinity = self->order.infinity;
    bool nans_differ = (self->options & NDS_UNIQUE_NANS_DIFFER) && self->order.skips;
    for (int64_t first = ids.first, n; first < ids.end; first += n) {
        n = nds_min(NDS_KEY_BATCH, ids.end - first);
        nds_read_distinct_keys(self->found, first, n, keys);
        char *values = job->values + first * width;
        switch (width) {
        case 1: decode_keys(values, keys, n, self->order, 1); break;
        case 2: decode_keys(values, keys, n, self->order, 2); break;
        case 4: decode_keys(values, keys, n, self->order, 4); break;
        default: decode_keys(values, keys, n, self->order, 8);
        }
        for (int64_t i = n - 1; nans_differ && i >= 0 && keys[i] > infinity; i--) {
            copy_item(self, keys[i] - infinity - 1, values + i * width);
        }
    }
    return NDS_NO_FAULT;
}

static void decode_values(const nds_unique *self, char *values) {
    nds_parallel_for(nds_unique_count(self), 16, decode, &(decoding){self, values});
    if (self->order.kind == NDS_KEY_FLOAT) {
        restore_first_item(self, 0, values);
        if (!(self->options & NDS_UNIQUE_NANS_DIFFER)) {
            restore_first_item(self, self->order.nan_key, values);
        }
    }
}

static nds_status gather_values(const nds_unique *self, nds_id_output index, char *values) {
    const nds_array *items = &self->items;
    int ndim = 1 + items->ndim - self->axes;
    int64_t shape[NDS_MAX_DIMS] = {nds_unique_count(self)};
    memcpy(shape + 1, items->shape + self->axes, (size_t)(ndim - 1) * sizeof *shape);
    nds_array picks = nds_contiguous(index.data, NDS_INT, index.width, 1, shape);
    nds_array out = nds_contiguous(values, items->kind, items->itemsize, ndim, shape);
    return nds_take(items, (nds_axes){0, self->axes}, &picks, NDS_STRICT, &out, NULL);
}

static int64_t position_width(const nds_unique *self) {
    return self->count <= INT32_MAX ? 4 : 8;
}

/* An id's place in the order of first appearance is the rank of its first position. */
static nds_status rank_by_appearance(const nds_unique *self, int64_t *renumbering) {
    nds_id_output list = {(char *)renumbering, 8, NULL};
    nds_write_distinct(self->found, NDS_DISTINCT_FIRSTS, list);
    nds_key_source firsts = {.read = nds_read_list,
                             .context = renumbering,
                             .count = nds_unique_count(self),
                             .cost = 8,
                             .width = position_width(self)};
    nds_factorization *ranked;
    NDS_TRY(nds_factorize(&firsts, NDS_UNIQUE_INVERSE, &ranked));
    nds_write_ids(ranked, list);
    nds_free_factorization(ranked);
    return NDS_OK;
}

/* Values that are gathered need the index, whether or not the caller wants it. */
static nds_status write_values_and_index(const nds_unique *self, char *values,
                                         nds_id_output index) {
    bool gathers = values && !self->decodes;
    char *own = NULL;
    if (gathers && !index.data) {
        index.width = position_width(self);
        if (!(index.data = own = nds_allocate(nds_unique_count(self), index.width))) {
            return NDS_NO_MEMORY;
        }
    }
    if (index.data) {
        nds_write_distinct(self->found, NDS_DISTINCT_FIRSTS, index);
    }
    if (values && self->decodes) {
        decode_values(self, values);
    }
    nds_status status = gathers ? gather_values(self, index, values) : NDS_OK;
    nds_free(own);
    return status;
}

nds_status nds_unique_write_as(nds_unique *unique, void *values, void *index, void *inverse,
                               int64_t width, int64_t *counts, nds_fault *fault) {
    NDS_REQUIRE(unique, "unique is NULL");
    unsigned given = (index ? NDS_UNIQUE_INDEX : 0u) | (inverse ? NDS_UNIQUE_INVERSE : 0u) |
                     (counts ? NDS_UNIQUE_COUNTS : 0u);
    NDS_REQUIRE(!(given & ~unique->options), "a result was not among the options of the search");
    NDS_REQUIRE(nds_is_index_width(width, index || inverse ? unique->count : 0),
                "width is not 4 or 8, or is too narrow");
    int64_t count = nds_unique_count(unique), *renumbering = NULL;
    if (count == 0) {
        return NDS_OK;
    }
    nds_status status = NDS_OK;
    if (unique->options & NDS_UNIQUE_UNSORTED) {
        renumbering = nds_allocate(count, sizeof *renumbering);
        status = renumbering ? rank_by_appearance(unique, renumbering) : NDS_NO_MEMORY;
    }
    if (status == NDS_OK && inverse) {
        nds_write_ids(unique->found, (nds_id_output){inverse, width, renumbering});
    }
    if (status == NDS_OK && counts) {
        nds_write_distinct(unique->found, NDS_DISTINCT_COUNTS,
                           (nds_id_output){(char *)counts, 8, renumbering});
    }
    if (status == NDS_OK) {
        status = write_values_and_index(unique, values, (nds_id_output){index, width, renumbering});
    }
    nds_free(renumbering);
    return status;
}

nds_status nds_unique_write(nds_unique *unique, void *values, int64_t *index, int64_t *inverse,
                            int64_t *counts, nds_fault *fault) {
    return nds_unique_write_as(unique, values, index, inverse, 8, counts, fault);
}
