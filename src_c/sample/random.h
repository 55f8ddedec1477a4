/* The random numbers of a sample, from the counter-based generator Philox. A number is found from
 * its address (index and attempt), so threads can draw in any order. The numbers are a stored
 * format: "Random numbers for samples" in docs/format.md defines every bit.
 *
 * A draw starts with attempt 0, and takes the next attempt whenever it rejects a number. */
#ifndef NDS_RANDOM_H
#define NDS_RANDOM_H

#include "array/view.h"
#include "simd/random.h"

/* Each use has counters of its own, so that no two uses share a number. Each FRACTION must follow
 * its own use, because nds_is_fraction_below() finds it by adding 1. */
typedef enum {
    NDS_USE_UNIFORM,
    NDS_USE_DISTINCT,
    NDS_USE_WEIGHTED,
    NDS_USE_WEIGHTED_FRACTION,
    NDS_USE_WEIGHTED_DISTINCT,
    NDS_USE_WEIGHTED_DISTINCT_FRACTION,
    NDS_USE_LAZY_TABLE,
    NDS_USE_LAZY_KEYS,
    NDS_USE_WEIGHTED_LANES,
} nds_use;

/* Names a stream of random numbers. It has no state that a draw could change. */
typedef struct {
    uint64_t key;
    int64_t n; /* the number of items to draw from */
    nds_use use;
} nds_random;

/* One uniform draw's time, in the units of nds_parallel_for(). */
enum { NDS_DRAW_COST = 16 };

/* Holds a batch of pairs, wherever in a Philox block the batch starts. */
typedef struct {
    uint32_t words[2 * NDS_BATCH + 4 * NDS_PHILOX_GROUP];
} nds_word_buffer;

/* A word has 32 bits. Pair i has 64: words 2 * i and 2 * i + 1. */
uint32_t nds_random_word(nds_random stream, int64_t i, uint32_t attempt);
uint64_t nds_random_pair(nds_random stream, int64_t i, uint32_t attempt);

/* Returns `count` words from word `first` on, made in vectors. The most is 2 * NDS_BATCH. */
const uint32_t *nds_random_words(nds_random stream, int64_t first, int64_t count, uint32_t attempt,
                                 nds_word_buffer *buffer);

NDS_INLINE uint64_t nds_pair_at(const uint32_t *words, int64_t i) {
    return words[2 * i] | (uint64_t)words[2 * i + 1] << 32;
}

/* Lemire's bounded integers (2019): the high half of pair * bound is uniform below `bound`, if the
 * attempt is rejected whenever the low half is below 2**64 % bound. An attempt that passes is
 * "fair". The first test nearly always passes, which saves the division. */
NDS_INLINE bool nds_is_fair(uint64_t pair, uint64_t bound) {
    return pair * bound >= bound || pair * bound >= (0 - bound) % bound;
}

/* Whether a uniform draw takes a pair. With over 2**26 items, too many words would be rejected. */
NDS_INLINE bool nds_draws_use_pairs(nds_random stream) {
    return stream.n > INT64_C(1) << 26;
}

/* Makes one uniform draw below `bound`, with as many attempts as it takes. */
uint64_t nds_random_below(nds_random stream, int64_t i, uint64_t bound);

/* Writes draws [first, first + count), at most NDS_BATCH of them. Draw i is uniform in [0, n). */
void nds_draw_uniform(nds_random stream, int64_t first, int64_t count, int64_t *out);

/* The same for any count, but draw i is uniform in [i, n): it is the position, or "partner", that
 * step i of a Fisher-Yates shuffle swaps with position i. */
void nds_draw_distinct_partners(nds_random stream, int64_t first, int64_t count, int64_t *out);

#endif
