#include "shuffle/stream.h"

#include "simd/philox.h"

static uint32_t fourth_counter_word(const nds_stream *stream, nds_purpose purpose) {
    return (uint32_t)purpose + 2 * (uint32_t)stream->total;
}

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
    nds_simd->philox(draws->words, draws->stream.key, (uint64_t)index / 4, 0,
                     fourth_counter_word(&draws->stream, draws->purpose), blocks);
}

uint32_t nds_redraw(const nds_stream *stream, int64_t address, uint32_t word, uint32_t bound) {
    uint32_t rejected = (0u - bound) % bound; /* 2**32 % bound */
    uint64_t product = (uint64_t)word * bound;
    for (uint32_t attempt = 1; (uint32_t)product < rejected; attempt++) {
        uint32_t words[4];
        nds_philox_block(words, stream->key, (uint64_t)address / 4, attempt,
                         fourth_counter_word(stream, NDS_FOR_PARTNERS));
        product = (uint64_t)words[address % 4] * bound;
    }
    return (uint32_t)(product >> 32);
}
