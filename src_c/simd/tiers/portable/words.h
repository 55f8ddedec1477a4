/* The steps of simd/tiers/words.h, in plain C. */
#ifndef NDS_SIMD_PORTABLE_WORDS_H
#define NDS_SIMD_PORTABLE_WORDS_H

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

NDS_INLINE void unpack_group(uint8_t *flags, uint64_t bits) {
    const uint64_t ones = UINT64_C(0x0101010101010101);
    for (int i = 0; i < 32; i += 8) {
        /* Each byte keeps its own bit, and the sum carries that to the top. */
        uint64_t own = (bits >> i & 255) * ones & UINT64_C(0x8040201008040201);
        nds_store64((char *)flags + i, (own + 127 * ones) >> 7 & ones);
    }
}

#endif
