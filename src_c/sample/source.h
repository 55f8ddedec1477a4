/* The random numbers of a sample. They are a stored format: docs/shuffle.md defines every bit. */
#ifndef NDS_SOURCE_H
#define NDS_SOURCE_H

#include "array/view.h"
#include "simd/simd.h"

typedef enum {
    NDS_USE_UNIFORM,
    NDS_USE_DISTINCT,
    NDS_USE_TICKETS,
    NDS_USE_TICKETS_FRACTION,
    NDS_USE_DISTINCT_TICKETS,
    NDS_USE_DISTINCT_TICKETS_FRACTION,
    NDS_USE_LAZY_TABLE,
    NDS_USE_LAZY_KEYS,
} nds_use;

typedef struct {
    uint64_t key;
    int64_t n; /* the population */
    nds_use use;
} nds_source;

/* One uniform draw's time, in the units of nds_parallel_for(). */
enum { NDS_DRAW_COST = 16 };

/* Room for a batch of 64-bit numbers, wherever in a Philox block it starts. */
typedef struct {
    uint32_t words[2 * NDS_BATCH + 4 * NDS_PHILOX_GROUP];
} nds_word_buffer;

uint32_t nds_source_word(nds_source source, int64_t i, uint32_t attempt);
uint64_t nds_source_pair(nds_source source, int64_t i, uint32_t attempt);

/* Returns up to 2 * NDS_BATCH words from `first` on. */
const uint32_t *nds_source_words(nds_source source, int64_t first, int64_t count, uint32_t attempt,
                                 nds_word_buffer *buffer);

NDS_INLINE uint64_t nds_pair_at(const uint32_t *words, int64_t i) {
    return words[2 * i] | (uint64_t)words[2 * i + 1] << 32;
}

/* Whether `pair` gives a draw below `bound` without bias (Lemire, 2019). The second test is against
 * 2**64 % bound, and the first saves working that out. */
NDS_INLINE bool nds_is_fair(uint64_t pair, uint64_t bound) {
    return pair * bound >= bound || pair * bound >= (0 - bound) % bound;
}

/* Writes up to NDS_BATCH draws from `first` on. Draw i is uniform in [0, n), or if `rising` in
 * [i, n). */
void nds_draw_uniform(nds_source source, bool rising, int64_t first, int64_t count, int64_t *out);

#endif
