/* The generator, at counters and bounds that only enormous arrays would reach. */
#include <string.h>

#include "check.h"
#include "shuffle/stream.h"
#include "simd/philox.h"
#include "simd/random.h"

static void known_answer(void) {
    uint32_t words[4 * NDS_PHILOX_GROUP];
    const uint32_t expected[] = {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8};
    NDS_SIMD(random)->philox(words, 0, 0, 0, 0, 1);
    CHECK(memcmp(words, expected, sizeof expected) == 0);
}

static void counter_carries_into_its_second_word(void) {
    enum { BLOCKS = 2 * NDS_PHILOX_GROUP };
    const uint64_t key = UINT64_C(0xFEDCBA9876543210), first = (UINT64_C(3) << 32) - 13;
    uint32_t words[4 * BLOCKS], expected[4];
    NDS_SIMD(random)->philox(words, key, first, 5, 0xFFFFFFFF, BLOCKS);
    for (unsigned block = 0; block < BLOCKS; block++) {
        nds_philox_block(expected, key, first + block, 5, 0xFFFFFFFF);
        CHECK(memcmp(words + 4 * block, expected, sizeof expected) == 0);
    }
}

/* At this bound a plain modulo puts half of the draws in the lowest third, and a plain multiply
 * makes half of them multiples of 3. */
static void bounded_draws_have_no_bias(void) {
    enum { COUNT = 300000, TOLERANCE = 1200 };
    nds_stream stream = {42, COUNT};
    nds_draws draws;
    nds_draws_init(&draws, stream, NDS_FOR_PARTNERS, COUNT);
    int low = 0, multiples = 0;
    for (int64_t address = 0; address < COUNT; address++) {
        int64_t one = 1;
        uint32_t word = *nds_draws_at(&draws, address, &one);
        uint32_t draw = nds_draw_below(&stream, address, word, UINT32_C(3) << 30);
        low += draw < UINT32_C(1) << 30;
        multiples += draw % 3 == 0;
    }
    CHECK(abs(low - COUNT / 3) < TOLERANCE);
    CHECK(abs(multiples - COUNT / 3) < TOLERANCE);
}

int main(void) {
    on_every_tier(known_answer);
    on_every_tier(counter_carries_into_its_second_word);
    on_every_tier(bounded_draws_have_no_bias);
    return 0;
}
