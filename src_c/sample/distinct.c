/* Makes the swaps of Fisher-Yates one after another. A dense sample, of about 1/16 of the
 * population or more, swaps in a list of the whole population. In a sparse one, nearly every
 * partner is a position that no other step touches, so it still holds its own number and is itself
 * the draw. A Bloom filter finds the other partners, and only those go through a hash table. */
#include "sample/distinct.h"

#include "array/items.h"
#include "runtime/memory.h"
#include "runtime/parallel.h"
#include "sample/distinct_parallel.h"

enum {
    PREFETCH_STEPS = 32,
    PARTNERS_PER_FILTER_WORD = 4,
    GRAINS_OF_CACHE = 32, /* a cache holds about this many times nds_grain() bytes */
};

typedef struct {
    nds_random stream;
    int64_t *partners;
} partner_job;

static int64_t draw_partners(const void *context, nds_range steps) {
    const partner_job *job = context;
    nds_draw_distinct_partners(job->stream, steps.first, steps.end - steps.first,
                               job->partners + steps.first);
    return NDS_NO_FAULT;
}

NDS_INLINE nds_status swap_in_list(int64_t *partners, int64_t size, int64_t n, int64_t width) {
    char *list = nds_allocate(n, width);
    if (!list) {
        return NDS_NO_MEMORY;
    }
    for (int64_t i = 0; i < n; i++) {
        nds_store_index(list, i, i, width);
    }
    for (int64_t i = 0; i < size; i++) {
        NDS_PREFETCH(list + partners[nds_min(i + PREFETCH_STEPS, size - 1)] * width);
        int64_t partner = partners[i];
        partners[i] = nds_load_index(list, partner, width);
        nds_store_index(list, partner, nds_load_index(list, i, width), width);
    }
    nds_free(list);
    return NDS_OK;
}

/* A blocked Bloom filter: a position sets three bits, all in one word. */
typedef struct {
    uint64_t *words;
    uint64_t count;
} filter;

static filter empty_filter(int64_t count) {
    uint64_t *words = nds_allocate(count, sizeof *words);
    return (filter){words ? memset(words, 0, (size_t)count * sizeof *words) : NULL,
                    (uint64_t)count};
}

NDS_INLINE uint64_t *word_of(filter of, int64_t position) {
    return of.words + nds_multiply_high(nds_hash_position(position), of.count);
}

NDS_INLINE uint64_t bits_of(int64_t position) {
    uint64_t hash = nds_hash_position(position), one = 1;
    return one << (hash & 63) | one << (hash >> 6 & 63) | one << (hash >> 12 & 63);
}

/* Lists every partner that two steps touch, and a few false positives of the filter. A partner
 * below `size` counts, since the step of that number touches it. Returns how many, or -1 if out of
 * memory. */
static int64_t list_shared(const int64_t *partners, int64_t size, int64_t *shared) {
    filter seen = empty_filter(nds_ceil_div(size, PARTNERS_PER_FILTER_WORD));
    if (!seen.words) {
        return -1;
    }
    int64_t count = 0;
    for (int64_t i = 0; i < size; i++) {
        NDS_PREFETCH(word_of(seen, partners[nds_min(i + PREFETCH_STEPS, size - 1)]));
        int64_t partner = partners[i];
        uint64_t *word = word_of(seen, partner), bits = bits_of(partner);
        if (NDS_UNLIKELY((*word & bits) == bits || partner < size)) {
            shared[count++] = partner;
        }
        *word |= bits;
    }
    nds_free(seen.words);
    return count;
}

typedef struct {
    int64_t position; /* -1 while the entry is free */
    int64_t item;
} entry;

/* Linear probing. Returns the entry of `position`, or the free one where it belongs. */
NDS_INLINE entry *find(entry *table, int64_t count, int64_t position) {
    int64_t at = (int64_t)nds_multiply_high(nds_hash_position(position), (uint64_t)count);
    while (table[at].position != position && table[at].position >= 0) {
        at = at + 1 < count ? at + 1 : 0;
    }
    return table + at;
}

/* Makes the steps whose partner is one of the `shared` positions. The table holds the item at each
 * of those, and a second filter lets the other steps skip the table. */
static nds_status swap_shared(int64_t *partners, int64_t size, const int64_t *shared,
                              int64_t count) {
    int64_t capacity = 2 * count;
    entry *table = nds_allocate(capacity, sizeof *table);
    filter listed = empty_filter(count);
    bool allocated = table && listed.words;
    if (allocated) {
        memset(table, -1, (size_t)capacity * sizeof *table);
        for (int64_t i = 0; i < count; i++) {
            *find(table, capacity, shared[i]) = (entry){shared[i], shared[i]};
            *word_of(listed, shared[i]) |= bits_of(shared[i]);
        }
        for (int64_t i = 0; i < size; i++) {
            uint64_t bits = bits_of(partners[i]);
            if (NDS_UNLIKELY((*word_of(listed, partners[i]) & bits) == bits)) {
                entry *there = find(table, capacity, partners[i]), *here = find(table, capacity, i);
                if (there->position >= 0) {
                    partners[i] = there->item;
                    there->item = here->position >= 0 ? here->item : i;
                }
            }
        }
    }
    nds_free(table);
    nds_free(listed.words);
    return allocated ? NDS_OK : NDS_NO_MEMORY;
}

static nds_status swap_in_table(int64_t *partners, int64_t size) {
    int64_t *shared = nds_allocate(size, sizeof *shared);
    int64_t count = shared ? list_shared(partners, size, shared) : -1;
    nds_status status = count < 0    ? NDS_NO_MEMORY
                        : count == 0 ? NDS_OK
                                     : swap_shared(partners, size, shared, count);
    nds_free(shared);
    return status;
}

/* For a sparse sample the parallel method does about as much work in all as this file's. For a
 * dense one it does more, and cannot beat a list that stays in the cache. */
static bool is_faster_in_parallel(int64_t size, int64_t n) {
    int threads = size <= INT32_MAX ? nds_team_size(size, NDS_DRAW_COST) : 1;
    if (!nds_is_dense_sample(size, n)) {
        return threads >= 2;
    }
    return n > GRAINS_OF_CACHE * nds_grain() / 4 && threads >= (n / 4 >= size ? 3 : 7);
}

nds_status nds_swap_partners(int64_t *partners, int64_t size, int64_t n, bool threaded) {
    if (threaded && is_faster_in_parallel(size, n)) {
        return nds_swap_partners_in_parallel(partners, size, n);
    }
    if (!nds_is_dense_sample(size, n)) {
        return swap_in_table(partners, size);
    }
    return n <= INT32_MAX ? swap_in_list(partners, size, n, 4) : swap_in_list(partners, size, n, 8);
}

nds_status nds_draw_distinct(nds_random stream, int64_t size, int64_t *out) {
    nds_parallel_for(size, NDS_DRAW_COST, draw_partners, &(partner_job){stream, out});
    return nds_swap_partners(out, size, stream.n, true);
}
