#include "simd/compare.h"

#include "array/items.h"
#include "array/pin.h"
#include "simd/tiers/vector.h"
#include "simd/tiers/words.h"

/* misses_of_word() returns a bit for each of 64 items, set if the item is not in the range. */
#if TIER_AVX512
#include "simd/tiers/avx512/compare.h"
#else
enum { GROUP = 32 };

#if TIER_AVX2
NDS_INLINE uint64_t misses_of_group(const char *items, nds_key_range range, int64_t width) {
    /* The comparison is signed, so both of its sides are moved by the sign bit. */
    uint64_t sign = UINT64_C(1) << (8 * width - 1);
    vec low = vec_repeat((int64_t)(range.low ^ sign), width);
    vec span = vec_repeat((int64_t)(range.span ^ sign), width), misses[8];
#pragma GCC unroll 8
    for (int i = 0; i < width; i++) {
        vec keys = vec_load(items + i * VEC_BYTES);
        if (range.mirrors) {
            keys = vec_xor(
                keys, vec_and(vec_negative(keys, width), vec_repeat((int64_t)(sign - 1), width)));
        }
        misses[i] = vec_greater(vec_subtract(keys, low, width), span, width);
    }
    return vec_32_flag_bits(misses, width);
}
#else
#define FLAG_MISSES(bits)                                                                          \
    for (int i = 0; i < GROUP; i++) {                                                              \
        uint##bits##_t key = nds_load##bits(items + i * (bits / 8));                               \
        if (range.mirrors) {                                                                       \
            key ^= (uint##bits##_t)((uint##bits##_t)((int##bits##_t)key >> (bits - 1)) >> 1);      \
        }                                                                                          \
        flags[i] = (uint##bits##_t)(key - (uint##bits##_t)range.low) > (uint##bits##_t)range.span; \
    }

NDS_INLINE uint64_t misses_of_group(const char *items, nds_key_range range, int64_t width) {
    char flags[GROUP];
    switch (width) {
    case 1: FLAG_MISSES(8) break;
    case 2: FLAG_MISSES(16) break;
    case 4: FLAG_MISSES(32) break;
    default: FLAG_MISSES(64)
    }
    uint64_t bits = 0;
    for (int i = 0; i < GROUP; i += 8) {
        bits |= nds_load64(flags + i) * UINT64_C(0x0102040810204080) >> 56 << i;
    }
    return bits;
}
#endif

NDS_INLINE uint64_t misses_of_word(const char *items, nds_key_range range, int64_t width) {
    return misses_of_group(items, range, width) |
           misses_of_group(items + GROUP * width, range, width) << GROUP;
}
#endif

NDS_INLINE uint64_t word_in_range(const char *items, nds_key_range range, int64_t width) {
    return nds_pinned(misses_of_word(items, range, width) ^ ((uint64_t)range.outside - 1));
}

NDS_INLINE int64_t pack_words(uint64_t *words, const char *items, int64_t n, nds_key_range range,
                              bool mirrors, int64_t width) {
    range.mirrors = mirrors;
    int64_t count = 0;
    for (; n >= 64; n -= 64, items += 64 * width) {
        nds_prefetch_span(items, NDS_STREAM_AHEAD, 64 * width);
        count += nds_popcount(*words++ = word_in_range(items, range, width));
    }
    if (n > 0) {
        char padded[64 * sizeof(uint64_t)];
        memset(padded, 0, (size_t)(64 * width));
        memcpy(padded, items, (size_t)(n * width));
        count += nds_popcount(*words = word_in_range(padded, range, width) & lowest_bits(n));
    }
    return count;
}

static int64_t pack_in_range(uint64_t *words, const char *items, int64_t n,
                             const nds_key_range *range, int64_t width) {
    switch (range->mirrors ? -width : width) {
    case 1: return pack_words(words, items, n, *range, false, 1);
    case 2: return pack_words(words, items, n, *range, false, 2);
    case 4: return pack_words(words, items, n, *range, false, 4);
    case 8: return pack_words(words, items, n, *range, false, 8);
    case -2: return pack_words(words, items, n, *range, true, 2);
    case -4: return pack_words(words, items, n, *range, true, 4);
    default: return pack_words(words, items, n, *range, true, 8);
    }
}

NDS_DEFINE_TOPIC(compare) = {
    .pack_in_range = pack_in_range,
};
