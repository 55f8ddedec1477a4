/* The tier for any CPU. */
#define PICKED_BYTES 0 /* plain C has no byte shuffle, so callers move items one by one */

#include "simd/philox.h"
#include "simd/shared/tier.h"

static int64_t pick_bytes(char *out, const char *source, const nds_byte_picks *picks,
                          int64_t times) {
    (void)out, (void)source, (void)picks, (void)times;
    return 0;
}

NDS_INLINE uint64_t pack_word(const uint8_t *flags) {
    const uint64_t low_bits = UINT64_C(0x7F7F7F7F7F7F7F7F);
    uint64_t word = 0;
    for (int group = 0; group < 8; group++) {
        uint64_t bytes = 0;
        for (int byte = 0; byte < 8; byte++) {
            bytes |= (uint64_t)flags[8 * group + byte] << (8 * byte);
        }
        /* Set the top bit of each nonzero byte; the product then lines those bits up. */
        uint64_t tops = (((bytes & low_bits) + low_bits) | bytes) & ~low_bits;
        word |= (tops * UINT64_C(0x0002040810204081) >> 56) << (8 * group);
    }
    return word;
}

NDS_INLINE void decode_word(int64_t *out, uint64_t word, int64_t base) {
    decode_bit_by_bit(out, word, base);
}

NDS_INLINE void compress_word(char *out, const char *items, uint64_t word, int64_t width) {
    if (word == UINT64_MAX) {
        memcpy(out, items, (size_t)(64 * width));
    } else {
        compress_bit_by_bit(out, items, word, width);
    }
}

NDS_INLINE void divide_narrow_to(int64_t *values, int64_t n, nds_divisor divisor, char *remainders,
                                 int64_t width) {
    divide_narrow_from(0, values, n, divisor, remainders, width);
}

static void philox(uint32_t *words, uint64_t key, uint64_t first, uint32_t third, uint32_t fourth,
                   int64_t blocks) {
    for (int64_t i = 0; i < blocks; i++) {
        nds_philox_block(words + 4 * i, key, first + (uint64_t)i, third, fourth);
    }
}

const nds_simd_table nds_simd_portable = NDS_TIER("portable");
