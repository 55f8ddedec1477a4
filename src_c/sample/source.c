#include "sample/source.h"

#include "simd/loops/sample.h"
#include "simd/philox.h"

/* A larger population takes 64 bits a draw, since too many words would be rejected. */
#define LARGEST_FOR_WORDS (INT64_C(1) << 26)

/* A shuffle's counters never have the top bit. */
static uint64_t block_of(nds_source source, int64_t i) {
    return UINT64_C(1) << 63 | (uint64_t)source.use << 56 | (uint64_t)i / 4;
}

static uint32_t salt_of(nds_source source) {
    return (uint32_t)((uint64_t)source.n % (UINT32_MAX - 4));
}

uint32_t nds_source_word(nds_source source, int64_t i, uint32_t attempt) {
    return (uint32_t)(nds_source_pair(source, i / 2, attempt) >> i % 2 * 32);
}

uint64_t nds_source_pair(nds_source source, int64_t i, uint32_t attempt) {
    uint32_t words[4];
    nds_philox_block(words, source.key, block_of(source, 2 * i), attempt, salt_of(source));
    return nds_pair_at(words, i % 2);
}

const uint32_t *nds_source_words(nds_source source, int64_t first, int64_t count, uint32_t attempt,
                                 nds_word_buffer *buffer) {
    nds_simd->philox(buffer->words, source.key, block_of(source, first), attempt, salt_of(source),
                     nds_ceil_div(first % 4 + count, 4));
    return buffer->words + first % 4;
}

static int64_t below_by_words(nds_source source, int64_t i, uint32_t word, uint32_t bound) {
    for (uint32_t attempt = 1; word * bound < (0u - bound) % bound; attempt++) {
        word = nds_source_word(source, i, attempt);
    }
    return (int64_t)((uint64_t)word * bound >> 32);
}

static void draw_by_words(nds_source source, int64_t rise, int64_t first, int64_t count,
                          int64_t *out) {
    nds_word_buffer buffer;
    const uint32_t *words = nds_source_words(source, first, count, 0, &buffer);
    if (nds_simd->sample->scale_words(out, words, count, (uint32_t)(rise * first), (uint32_t)rise,
                                      (uint32_t)source.n)) {
        return;
    }
    for (int64_t i = 0, least = rise * first; i < count; i++, least += rise) {
        uint32_t bound = (uint32_t)(source.n - least);
        if (NDS_UNLIKELY(words[i] * bound < bound)) {
            out[i] = least + below_by_words(source, first + i, words[i], bound);
        }
    }
}

/* Near 2**63 up to a third of the attempts are unfair, so they are listed without a branch, and
 * tried again in vectors for as long as they are many. */
static void draw_by_pairs(nds_source source, int64_t rise, int64_t first, int64_t count,
                          int64_t *out) {
    nds_word_buffer buffer;
    uint16_t doubtful[NDS_BATCH];
    const uint32_t *words = nds_source_words(source, 2 * first, 2 * count, 0, &buffer);
    /* A bound that stays the same gets one division for the whole batch. */
    uint64_t n = (uint64_t)source.n, surely_fair = rise ? n : (0 - n) % n;
    int64_t left = 0;
    for (int64_t i = 0, least = rise * first; i < count; i++, least += rise) {
        uint64_t bound = n - (uint64_t)least, pair = nds_pair_at(words, i);
        out[i] = least + (int64_t)nds_multiply_high(pair, bound);
        if (NDS_UNLIKELY(surely_fair > UINT64_MAX / 32 || pair * bound < surely_fair)) {
            doubtful[left] = (uint16_t)i;
            left += pair * bound < surely_fair;
        }
    }
    for (uint32_t attempt = rise ? 0 : 1; left > 0; attempt++) {
        bool many = left > count / 8;
        if (many && attempt > 0) {
            words = nds_source_words(source, 2 * first, 2 * count, attempt, &buffer);
        }
        int64_t tried = left;
        left = 0;
        for (int64_t k = 0; k < tried; k++) {
            int64_t i = doubtful[k], least = rise * (first + i);
            uint64_t bound = n - (uint64_t)least;
            uint64_t pair =
                many ? nds_pair_at(words, i) : nds_source_pair(source, first + i, attempt);
            out[i] = least + (int64_t)nds_multiply_high(pair, bound);
            doubtful[left] = (uint16_t)i;
            left += pair * bound < (rise ? (0 - bound) % bound : surely_fair);
        }
    }
}

void nds_draw_uniform(nds_source source, bool rising, int64_t first, int64_t count, int64_t *out) {
    if (source.n <= LARGEST_FOR_WORDS) {
        draw_by_words(source, rising, first, count, out);
    } else {
        draw_by_pairs(source, rising, first, count, out);
    }
}
