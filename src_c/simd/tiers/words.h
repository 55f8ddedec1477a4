/* What each tier does to one word of a mask.
 *
 *   pack_word(flags)               returns a bit for each of 64 flags, set if the flag is nonzero
 *   unpack_group(flags, bits)      writes a flag of 0 or 1 for each of the low 32 bits
 *   decode_word(out, word, base)   writes `base` + the position of each set bit, and then other
 *                                  values, up to 72 in all
 *   compress_word(out, items, word, width)
 *                                  copies the items of the set bits, for a `width` of up to 8. It
 *                                  may read and write WORD_OVERRUN bytes past both arrays */
#ifndef NDS_SIMD_WORDS_H
#define NDS_SIMD_WORDS_H

#include "array/items.h"
#include "simd/tiers/tiers.h"

enum { WORD_OVERRUN = 64 };

/* For n from 1 to 64. */
NDS_INLINE uint64_t lowest_bits(int64_t n) {
    return UINT64_MAX >> (64 - n);
}

NDS_INLINE void decode_bit_by_bit(int64_t *out, uint64_t word, int64_t base) {
    for (; word; word &= word - 1) {
        *out++ = base + nds_lowest_bit(word);
    }
}

NDS_INLINE void compress_bit_by_bit(char *out, const char *items, uint64_t word, int64_t width) {
    for (; word; word &= word - 1, out += width) {
        nds_copy_item(out, items + nds_lowest_bit(word) * width, width);
    }
}

#if TIER_AVX512
#include "simd/tiers/avx512/words.h"
#elif TIER_AVX2
#include "simd/tiers/avx2/words.h"
#elif TIER_NEON
#include "simd/tiers/neon/words.h"
#else
#include "simd/tiers/portable/words.h"
#endif

#endif
