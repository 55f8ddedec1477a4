/* Step i swaps positions i and partners[i], and yields what is then at i. A large sample makes the
 * swaps in a list of the population. In a small one, nearly every partner is a position that no
 * other step touches and that still holds its own number; only the rest go through a hash table. */
#include "sample/distinct.h"

#include "array/items.h"
#include "runtime/memory.h"
#include "runtime/parallel.h"

enum { MOST_LISTED_PER_DRAW = 16, AHEAD = 32, PARTNERS_PER_WORD = 4 };

typedef struct {
    nds_source source;
    int64_t *partners;
} partner_job;

static int64_t draw_partners(const void *context, nds_range steps) {
    const partner_job *job = context;
    for (int64_t i = steps.first; i < steps.end; i += NDS_BATCH) {
        nds_draw_uniform(job->source, true, i, nds_min(NDS_BATCH, steps.end - i),
                         job->partners + i);
    }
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
        NDS_PREFETCH(list + partners[nds_min(i + AHEAD, size - 1)] * width);
        int64_t partner = partners[i];
        partners[i] = nds_load_index(list, partner, width);
        nds_store_index(list, partner, nds_load_index(list, i, width), width);
    }
    nds_free(list);
    return NDS_OK;
}

NDS_INLINE uint64_t hash_of(int64_t position) {
    return (uint64_t)position * UINT64_C(0x9E3779B97F4A7C15);
}

/* A Bloom filter in which a position has three bits of one word. */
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
    return of.words + nds_multiply_high(hash_of(position), of.count);
}

NDS_INLINE uint64_t bits_of(int64_t position) {
    uint64_t hash = hash_of(position), one = 1;
    return one << (hash & 63) | one << (hash >> 6 & 63) | one << (hash >> 12 & 63);
}

/* Lists every partner that another step touches too, and a few that it does not. Returns how many,
 * or -1 for want of memory. */
static int64_t list_suspects(const int64_t *partners, int64_t size, int64_t *suspects) {
    filter seen = empty_filter(nds_ceil_div(size, PARTNERS_PER_WORD));
    if (!seen.words) {
        return -1;
    }
    int64_t count = 0;
    for (int64_t i = 0; i < size; i++) {
        NDS_PREFETCH(word_of(seen, partners[nds_min(i + AHEAD, size - 1)]));
        int64_t partner = partners[i];
        uint64_t *word = word_of(seen, partner), bits = bits_of(partner);
        if (NDS_UNLIKELY((*word & bits) == bits || partner < size)) {
            suspects[count++] = partner;
        }
        *word |= bits;
    }
    nds_free(seen.words);
    return count;
}

typedef struct {
    int64_t position; /* -1 while the slot is free */
    int64_t item;
} slot;

/* The slot of `position`, or the free one where it belongs. */
NDS_INLINE slot *find(slot *slots, int64_t count, int64_t position) {
    int64_t at = (int64_t)nds_multiply_high(hash_of(position), (uint64_t)count);
    while (slots[at].position != position && slots[at].position >= 0) {
        at = at + 1 < count ? at + 1 : 0;
    }
    return slots + at;
}

static nds_status swap_suspects(int64_t *partners, int64_t size, const int64_t *suspects,
                                int64_t count) {
    int64_t room = 2 * count;
    slot *slots = nds_allocate(room, sizeof *slots);
    filter listed = empty_filter(count);
    bool allocated = slots && listed.words;
    if (allocated) {
        memset(slots, -1, (size_t)room * sizeof *slots);
        for (int64_t i = 0; i < count; i++) {
            *find(slots, room, suspects[i]) = (slot){suspects[i], suspects[i]};
            *word_of(listed, suspects[i]) |= bits_of(suspects[i]);
        }
        for (int64_t i = 0; i < size; i++) {
            uint64_t bits = bits_of(partners[i]);
            if (NDS_UNLIKELY((*word_of(listed, partners[i]) & bits) == bits)) {
                slot *there = find(slots, room, partners[i]), *here = find(slots, room, i);
                if (there->position >= 0) {
                    partners[i] = there->item;
                    there->item = here->position >= 0 ? here->item : i;
                }
            }
        }
    }
    nds_free(slots);
    nds_free(listed.words);
    return allocated ? NDS_OK : NDS_NO_MEMORY;
}

static nds_status swap_in_table(int64_t *partners, int64_t size) {
    int64_t *suspects = nds_allocate(size, sizeof *suspects);
    int64_t count = suspects ? list_suspects(partners, size, suspects) : -1;
    nds_status status = count < 0    ? NDS_NO_MEMORY
                        : count == 0 ? NDS_OK
                                     : swap_suspects(partners, size, suspects, count);
    nds_free(suspects);
    return status;
}

nds_status nds_draw_distinct(nds_source source, int64_t size, int64_t *out) {
    nds_parallel_for(size, NDS_DRAW_COST, draw_partners, &(partner_job){source, out});
    if (source.n / MOST_LISTED_PER_DRAW > size) {
        return swap_in_table(out, size);
    }
    return source.n <= INT32_MAX ? swap_in_list(out, size, source.n, 4)
                                 : swap_in_list(out, size, source.n, 8);
}
