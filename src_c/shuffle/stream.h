/* The draws of a shuffle, many at a time. */
#ifndef NDS_STREAM_H
#define NDS_STREAM_H

#include "shuffle/format.h"
#include "simd/random.h"

enum { NDS_DRAW_WORDS = 1024 };

/* A buffer of a stream's words [first, end), for a reader that moves forward. They are those of
 * attempt 0, which nearly every draw accepts. */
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

/* nds_finish_draw(), kept out of line. */
uint32_t nds_redraw(const nds_stream *stream, int64_t address, uint32_t word, uint32_t bound);

/* The same, but quick in the usual case. */
NDS_INLINE uint32_t nds_draw_below(const nds_stream *stream, int64_t address, uint32_t word,
                                   uint32_t bound) {
    uint64_t product = (uint64_t)word * bound;
    if (NDS_UNLIKELY((uint32_t)product < bound)) {
        return nds_redraw(stream, address, word, bound);
    }
    return (uint32_t)(product >> 32);
}

#endif
