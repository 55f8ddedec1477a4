/* Finding the best k of a lane's keys in one pass, with memory that depends on k alone. Keys up to
 * a limit are appended to a list of candidates. When the list is full, it is sorted and cut back to
 * the best k, and the last of those lowers the limit. */
#ifndef NDS_CANDIDATES_H
#define NDS_CANDIDATES_H

#include "order/sort.h"
#include "simd/ranking.h"

/* The most keys that are made at once, and the most that a sample has. */
enum { NDS_KEY_BATCH = 2048 };

/* How items become keys. */
typedef struct {
    const nds_key_loops *loops;
    int64_t width;       /* of an item */
    nds_ranking ranking; /* of an item, or of each part of a complex one */
    bool swapped;
} nds_keying;

/* For lanes that have up to `longest` items. NaN and NaT come last. */
nds_keying nds_keying_for(const nds_array *array, bool largest, int64_t longest);

/* For up to NDS_KEY_BATCH contiguous items. `keys` must be able to hold NDS_FILTERED_KEYS more.
 * Returns the lowest. */
int64_t nds_make_keys(const nds_keying *keying, char *keys, const char *items, int64_t n);

/* Entries with equal keys are always in the order of their positions. */
typedef struct {
    nds_sorter sorter; /* with nds_candidates_capacity() entries */
    int64_t k;
    int64_t count;
    int64_t limit; /* no higher key can be among the best */
    bool closed;   /* the best k are final: no later key can beat them */
} nds_candidates;

/* How many entries a list of candidates needs for k of n keys. */
int64_t nds_candidates_capacity(int64_t n, int64_t k);

/* Offers n keys from nds_make_keys(), whose positions count from `first`. */
void nds_add_candidates(nds_candidates *list, const nds_keying *keying, const char *keys, int64_t n,
                        int64_t first);

/* A sample of a lane gives a limit to start with, as in Floyd and Rivest's selection, which spares
 * most of the work on sorted input or for a large k. The limit is only a guess: if fewer than k
 * keys pass, the caller must start again without it. */
typedef struct {
    int64_t size; /* 0 if a guess would not pay */
    int64_t stride;
    int64_t rank; /* the sample's key of this rank becomes the limit */
} nds_sample_plan;

nds_sample_plan nds_plan_sample(int64_t n, int64_t k);

/* One position in each stride, but not the same one, since data often has a period. */
NDS_INLINE int64_t nds_sampled_position(nds_sample_plan plan, int64_t i) {
    uint64_t scrambled = (uint64_t)(i * i + i) * UINT64_C(0x9E3779B97F4A7C15);
    return i * plan.stride + (int64_t)nds_multiply_high(scrambled, (uint64_t)plan.stride);
}

/* Returns the limit, given a sorter whose entries have the sample's keys. */
int64_t nds_guess_limit(const nds_sorter *sorter, nds_sample_plan plan);

#endif
