#include "sample/random.h"

#include "simd/philox.h"
#include "simd/random.h"

/* The low half of the Philox counter for word i. The top bit sets it apart from a shuffle's. */
static uint64_t block_of(nds_random stream, int64_t i) {
    return UINT64_C(1) << 63 | (uint64_t)stream.use << 56 | (uint64_t)i / 4;
}

/* The counter's last word, which gives populations of different sizes unrelated numbers. */
static uint32_t salt_of(nds_random stream) {
    return (uint32_t)((uint64_t)stream.n % (UINT32_MAX - 4));
}

uint32_t nds_random_word(nds_random stream, int64_t i, uint32_t attempt) {
    return (uint32_t)(nds_random_pair(stream, i / 2, attempt) >> i % 2 * 32);
}

uint64_t nds_random_pair(nds_random stream, int64_t i, uint32_t attempt) {
    uint32_t words[4];
    nds_philox_block(words, stream.key, block_of(stream, 2 * i), attempt, salt_of(stream));
    return nds_pair_at(words, i % 2);
}

const uint32_t *nds_random_words(nds_random stream, int64_t first, int64_t count, uint32_t attempt,
                                 nds_word_buffer *buffer) {
    NDS_SIMD(random)->philox(buffer->words, stream.key, block_of(stream, first), attempt,
                             salt_of(stream), nds_ceil_div(first % 4 + count, 4));
    return buffer->words + first % 4;
}

/* Applies Lemire's method to words: it starts from attempt 0's `word`, and goes on until one is
 * fair. */
static int64_t below_by_words(nds_random stream, int64_t i, uint32_t word, uint32_t bound) {
    for (uint32_t attempt = 1; word * bound < (0u - bound) % bound; attempt++) {
        word = nds_random_word(stream, i, attempt);
    }
    return (int64_t)((uint64_t)word * bound >> 32);
}

uint64_t nds_random_below(nds_random stream, int64_t i, uint64_t bound) {
    if (!nds_draws_use_pairs(stream)) {
        return (uint64_t)below_by_words(stream, i, nds_random_word(stream, i, 0), (uint32_t)bound);
    }
    uint64_t pair = nds_random_pair(stream, i, 0);
    for (uint32_t attempt = 1; !nds_is_fair(pair, bound); attempt++) {
        pair = nds_random_pair(stream, i, attempt);
    }
    return nds_multiply_high(pair, bound);
}

/* A vector loop scales every first attempt. The few that may be unfair are then redone singly.
 * Here and below, draw i is uniform in [rise * i, n), where `rise` is 0 or 1. */
static void draw_by_words(nds_random stream, int64_t rise, int64_t first, int64_t count,
                          int64_t *out) {
    nds_word_buffer buffer;
    const uint32_t *words = nds_random_words(stream, first, count, 0, &buffer);
    if (NDS_SIMD(random)->scale_words(out, words, count, (uint32_t)(rise * first), (uint32_t)rise,
                                      (uint32_t)stream.n)) {
        return;
    }
    for (int64_t i = 0, least = rise * first; i < count; i++, least += rise) {
        uint32_t bound = (uint32_t)(stream.n - least);
        if (NDS_UNLIKELY(words[i] * bound < bound)) {
            out[i] = least + below_by_words(stream, first + i, words[i], bound);
        }
    }
}

/* Scales every first attempt, and lists those that may be unfair. With a bound near 2**63 that is
 * up to a third of them, so the list is made without a branch, and further attempts are generated
 * in vectors while over an eighth of the batch is on it. */
static void draw_by_pairs(nds_random stream, int64_t rise, int64_t first, int64_t count,
                          int64_t *out) {
    nds_word_buffer buffer;
    uint16_t doubtful[NDS_BATCH];
    const uint32_t *words = nds_random_words(stream, 2 * first, 2 * count, 0, &buffer);
    /* A fixed bound needs only one division for its exact threshold. If the bound falls with each
     * draw, n stands in for the thresholds, since it is above them all. */
    uint64_t n = (uint64_t)stream.n, surely_fair = rise ? n : (0 - n) % n;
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
            words = nds_random_words(stream, 2 * first, 2 * count, attempt, &buffer);
        }
        int64_t tried = left;
        left = 0;
        for (int64_t k = 0; k < tried; k++) {
            int64_t i = doubtful[k], least = rise * (first + i);
            uint64_t bound = n - (uint64_t)least;
            uint64_t pair =
                many ? nds_pair_at(words, i) : nds_random_pair(stream, first + i, attempt);
            out[i] = least + (int64_t)nds_multiply_high(pair, bound);
            doubtful[left] = (uint16_t)i;
            left += pair * bound < (rise ? (0 - bound) % bound : surely_fair);
        }
    }
}

static void draw_batch(nds_random stream, int64_t rise, int64_t first, int64_t count,
                       int64_t *out) {
    if (!nds_draws_use_pairs(stream)) {
        draw_by_words(stream, rise, first, count, out);
    } else {
        draw_by_pairs(stream, rise, first, count, out);
    }
}

void nds_draw_uniform(nds_random stream, int64_t first, int64_t count, int64_t *out) {
    draw_batch(stream, 0, first, count, out);
}

void nds_draw_distinct_partners(nds_random stream, int64_t first, int64_t count, int64_t *out) {
    for (int64_t done = 0; done < count; done += NDS_BATCH) {
        draw_batch(stream, 1, first + done, nds_min(NDS_BATCH, count - done), out + done);
    }
}
