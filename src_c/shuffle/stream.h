/* The random draws of a shuffle. They are a stored format: docs/shuffle.md defines every bit. */
#ifndef NDS_STREAM_H
#define NDS_STREAM_H

#include "simd/simd.h"

/* A longer lane is sorted into buckets first. */
#define NDS_ONE_BUCKET (INT64_C(1) << 20)

/* How many bits a label has in a lane of `n` items; 0 if it is one bucket. */
NDS_INLINE int nds_label_bits(int64_t n) {
    return n <= NDS_ONE_BUCKET ? 0 : (int)nds_min(16, nds_ceil_log2((uint64_t)n) - 16);
}

enum { NDS_DRAW_WORDS = 1024 };

typedef enum { NDS_FOR_PARTNERS, NDS_FOR_LABELS } nds_purpose;

typedef struct {
    uint64_t key;
    int64_t total; /* the positions in all lanes of the call */
} nds_stream;

/* A window on a stream's first-attempt words, for a reader that moves forward. */
typedef struct {
    nds_stream stream;
    nds_purpose purpose;
    int64_t first;
    int64_t end;
    int64_t limit; /* no word from here on will be asked for */
    uint32_t words[NDS_DRAW_WORDS];
} nds_draws;

void nds_draws_init(nds_draws *draws, nds_stream stream, nds_purpose purpose, int64_t limit);
void nds_draws_refill(nds_draws *draws, int64_t index);

/* Returns the words from `index` on, and lowers `*n` to as many as there are. */
NDS_INLINE const uint32_t *nds_draws_at(nds_draws *draws, int64_t index, int64_t *n) {
    if (index >= draws->end) {
        nds_draws_refill(draws, index);
    }
    *n = nds_min(*n, draws->end - index);
    return draws->words + (index - draws->first);
}

/* Finishes a draw whose first attempt may have to be rejected. */
uint32_t nds_redraw(const nds_stream *stream, int64_t address, uint32_t word, uint32_t bound);

/* The uniform draw below `bound` for `address`, given its first word (Lemire, 2019). */
NDS_INLINE uint32_t nds_draw_below(const nds_stream *stream, int64_t address, uint32_t word,
                                   uint32_t bound) {
    uint64_t product = (uint64_t)word * bound;
    if (NDS_UNLIKELY((uint32_t)product < bound)) {
        return nds_redraw(stream, address, word, bound);
    }
    return (uint32_t)(product >> 32);
}

#endif
