#include "shuffle/stream.h"

#include "simd/random.h"

void nds_draws_init(nds_draws *draws, nds_stream stream, nds_purpose purpose, int64_t limit) {
    draws->stream = stream;
    draws->purpose = purpose;
    draws->first = draws->end = 0;
    draws->limit = limit;
}

void nds_draws_refill(nds_draws *draws, int64_t index) {
    draws->first = index - index % 4;
    int64_t blocks = nds_ceil_div(nds_min(NDS_DRAW_WORDS, draws->limit - draws->first), 4);
    draws->end = draws->first + 4 * blocks;
    NDS_SIMD(random)->philox(draws->words, draws->stream.key, (uint64_t)index / 4, 0,
                             nds_fourth_counter_word(draws->stream, draws->purpose), blocks);
}

uint32_t nds_redraw(const nds_stream *stream, int64_t address, uint32_t word, uint32_t bound) {
    return nds_finish_draw(*stream, address, word, bound);
}
