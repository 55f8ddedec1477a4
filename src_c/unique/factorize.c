/* Keys often take few values. So the source is first cut into parts, and each part is reduced to
 * its distinct keys by a small hash table. Only those then go through the buckets. If some part has
 * too many, that attempt is dropped, and all the keys go through the buckets. */
#include "unique/factorize.h"

#include <string.h>

#include "array/items.h"
#include "runtime/atomic.h"
#include "runtime/memory.h"
#include "runtime/parallel.h"
#include "runtime/system.h"
#include "unique/buckets.h"
#include "unique/key_table.h"

enum {
    MOST_CODES = 65000, /* so that a part's table stays in the cache, and a code fits 16 bits */
    KEYS_PER_CODE = 8,  /* Fewer repeats than this do not repay the attempt. */
    MOST_QUICKSORTED_AT_ONCE = 128, /* buckets of the usual size */
    PARTS_PER_THREAD = 2,
    HASH_COST = 24,
    WRITE_COST = 10,
};

/* Only the thread that has a part writes that part's codes, its start, and its stretch of the three
 * lists. It claims the stretch by raising `listed`. Any thread may set `dropped`. */
typedef struct {
    const nds_key_source *source; /* valid until nds_factorize() returns */
    int64_t key_count, part_size, limit;
    uint64_t seed;
    nds_atomic listed, dropped;
    int64_t *starts;                 /* where each part's distinct keys lie in the lists */
    int64_t *keys, *firsts, *counts; /* The last two are NULL unless they are wanted. */
    uint16_t *codes;                 /* of each key of the source, if its id is wanted */
} parts;

struct nds_factorization {
    nds_buckets *buckets;
    parts reduced; /* Its `keys` are NULL if the buckets hold the source itself. */
};

static void reduce_part(parts *self, int64_t part, char *scratch) {
    nds_key_table table = nds_key_table_in(scratch, self->limit, self->seed);
    int64_t *firsts = (int64_t *)(void *)(scratch + nds_key_table_bytes(self->limit));
    int64_t *counts = firsts + self->limit, keys[NDS_KEY_BATCH];
    int64_t end = nds_min((part + 1) * self->part_size, self->key_count);
    uint32_t codes[NDS_KEY_BATCH];
    for (int64_t first = part * self->part_size; first < end; first += NDS_KEY_BATCH) {
        int64_t n = nds_min(NDS_KEY_BATCH, end - first), seen = table.count;
        self->source->read(self->source->context, first, n, keys);
        if (nds_atomic_load(&self->dropped) || !nds_encode_keys(&table, keys, n, codes)) {
            nds_atomic_store(&self->dropped, true);
            return;
        }
        /* New codes appear in rising order. */
        for (int64_t i = 0; seen < table.count; i++) {
            firsts[seen] = first + i;
            counts[seen] = 0;
            seen += codes[i] == seen;
        }
        for (int64_t i = 0; self->counts && i < n; i++) {
            counts[codes[i]]++;
        }
        uint16_t *kept_codes = self->codes;
        for (int64_t i = 0; kept_codes && i < n; i++) {
            kept_codes[first + i] = (uint16_t)codes[i];
        }
    }
    int64_t start = self->starts[part] = nds_atomic_add(&self->listed, table.count);
    size_t bytes = (size_t)table.count * 8;
    memcpy(self->keys + start, table.keys, bytes);
    if (self->firsts) {
        memcpy(self->firsts + start, firsts, bytes);
    }
    if (self->counts) {
        memcpy(self->counts + start, counts, bytes);
    }
}

static int64_t reduce_parts(const void *job, nds_range range) {
    parts *self = *(parts *const *)job;
    for (int64_t part = range.first; part < range.end && !nds_atomic_load(&self->dropped); part++) {
        reduce_part(self, part, range.scratch);
    }
    return NDS_NO_FAULT;
}

static void free_parts(parts *self) {
    nds_free(self->starts);
    nds_free(self->codes);
    *self = (parts){0};
}

static nds_status try_to_reduce(parts *self, const nds_key_source *source, unsigned wanted) {
    int64_t n = self->key_count = source->count, cost = source->cost + HASH_COST;
    int64_t team = nds_team_size(n, cost);
    self->source = source;
    self->part_size = nds_ceil_div(n, team > 1 ? PARTS_PER_THREAD * team : 1);
    self->limit = nds_clamp(self->part_size / KEYS_PER_CODE, 1, MOST_CODES);
    int64_t count = nds_ceil_div(n, self->part_size), capacity = count * self->limit;
    self->starts = nds_allocate(count + 3 * capacity, 8);
    self->codes = wanted & NDS_UNIQUE_INVERSE ? nds_allocate(n, sizeof *self->codes) : NULL;
    if (!self->starts || (!self->codes && (wanted & NDS_UNIQUE_INVERSE))) {
        return NDS_NO_MEMORY;
    }
    self->keys = self->starts + count;
    self->firsts = wanted & NDS_UNIQUE_INDEX ? self->keys + capacity : NULL;
    self->counts = wanted & NDS_UNIQUE_COUNTS ? self->keys + 2 * capacity : NULL;
    int64_t bytes = nds_key_table_bytes(self->limit) + 16 * self->limit;
    NDS_TRY(
        nds_parallel_for_with_scratch(count, self->part_size * cost, bytes, reduce_parts, &self));
    if (nds_atomic_load(&self->dropped)) {
        free_parts(self);
    }
    return NDS_OK;
}

void nds_read_list(const void *list, int64_t first, int64_t n, int64_t *keys) {
    memcpy(keys, (const int64_t *)list + first, (size_t)n * 8);
}

static nds_status factorize(nds_factorization *self, nds_key_source source, unsigned wanted) {
    /* The hash and the sample change from call to call, so that no input is slow every time. */
    uint64_t seed = nds_hash_key((uint64_t)nds_nanoseconds(), 0);
    parts *reduced = &self->reduced;
    /* While the keys fit the cache, a quicksort passes over repeats faster than a hash table. */
    int64_t buckets = nds_can_quicksort(wanted) ? MOST_QUICKSORTED_AT_ONCE : 1;
    if (source.count > buckets * nds_keys_per_bucket()) {
        reduced->seed = seed;
        NDS_TRY(try_to_reduce(reduced, &source, wanted));
    }
    if (reduced->keys) {
        int64_t listed = nds_atomic_load(&reduced->listed);
        source = (nds_key_source){nds_read_list,   reduced->keys,  listed, 8, 8,
                                  reduced->firsts, reduced->counts};
    }
    return nds_rank_in_buckets(&source, wanted, seed, &self->buckets);
}

nds_status nds_factorize(const nds_key_source *source, unsigned wanted, nds_factorization **out) {
    nds_factorization *self = *out = nds_allocate(1, sizeof *self);
    if (!self) {
        return NDS_NO_MEMORY;
    }
    *self = (nds_factorization){0};
    wanted &= NDS_UNIQUE_INDEX | NDS_UNIQUE_INVERSE | NDS_UNIQUE_COUNTS | NDS_KEYS_WANTED;
    nds_status status = factorize(self, *source, wanted);
    if (status != NDS_OK) {
        nds_free_factorization(self);
        *out = NULL;
    }
    return status;
}

void nds_free_factorization(nds_factorization *self) {
    if (self) {
        nds_free_buckets(self->buckets);
        free_parts(&self->reduced);
        nds_free(self);
    }
}

int64_t nds_count_distinct(const nds_factorization *self) {
    return nds_count_distinct_in_buckets(self->buckets);
}

void nds_read_distinct_keys(const nds_factorization *self, int64_t first, int64_t n, int64_t *out) {
    nds_read_keys_from_buckets(self->buckets, first, n, out);
}

void nds_write_distinct(const nds_factorization *self, nds_distinct_field field,
                        nds_id_output out) {
    nds_write_distinct_from_buckets(self->buckets, field, out);
}

typedef struct {
    const parts *reduced;
    nds_id_output out;
} id_job;

NDS_INLINE void write_ids_at_width(const id_job *job, nds_range positions, int64_t width) {
    const parts *reduced = job->reduced;
    const uint16_t *codes = reduced->codes;
    char *out = job->out.data;
    for (int64_t i = positions.first; i < positions.end;) {
        int64_t part = i / reduced->part_size;
        const int64_t *id_of_code = reduced->keys + reduced->starts[part];
        for (int64_t end = nds_min((part + 1) * reduced->part_size, positions.end); i < end; i++) {
            nds_store_index(out, i, id_of_code[codes[i]], width);
        }
    }
}

static int64_t write_ids_of_codes(const void *context, nds_range positions) {
    const id_job *job = context;
    if (job->out.width == 4) {
        write_ids_at_width(job, positions, 4);
    } else {
        write_ids_at_width(job, positions, 8);
    }
    return NDS_NO_FAULT;
}

void nds_write_ids(nds_factorization *self, nds_id_output out) {
    if (!self->reduced.keys) {
        nds_write_ids_from_buckets(self->buckets, out);
        return;
    }
    /* The parts' keys are not needed again, so their ids take their place. */
    nds_write_ids_from_buckets(self->buckets,
                               (nds_id_output){(char *)self->reduced.keys, 8, out.renumbering});
    nds_parallel_for(self->reduced.key_count, WRITE_COST, write_ids_of_codes,
                     &(id_job){&self->reduced, out});
}
