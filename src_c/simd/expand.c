#include "simd/expand.h"

#include "array/items.h"

/* Only AVX-512 has a quick masked store. That of AVX2 is slower than a loop on Zen 1 to 3. */
#if TIER_AVX512
#include "simd/tiers/avx512/expand.h"
#endif

/* In a word with fewer set bits, vectors would touch more cache lines than they write. */
enum { WORTH_VECTORS = 8 };

NDS_INLINE void expand_words(char *items, const uint64_t *words, const char *values, int64_t count,
                             bool repeat, int64_t width) {
    for (; count > 0; items += 64 * width) {
        uint64_t word = *words++;
        int64_t hits = nds_popcount(word);
        count -= hits;
        if (width <= 8 && hits >= WORTH_VECTORS) {
            nds_prefetch_span(items, NDS_STREAM_AHEAD, 64 * width);
#if TIER_AVX512
            if ((width & (width - 1)) == 0) {
                expand_word(items, word, values, repeat, width);
                values += repeat ? 0 : hits * width;
                continue;
            }
#endif
        }
        if (word == UINT64_MAX && !repeat) {
            memcpy(items, values, (size_t)(64 * width));
            values += 64 * width;
            continue;
        }
        for (; word; word &= word - 1, values += repeat ? 0 : width) {
            nds_copy_item(items + nds_lowest_bit(word) * width, values, width);
        }
    }
}

static void expand(char *items, const uint64_t *words, const char *values, bool repeat,
                   int64_t count, int64_t width) {
    if (repeat) {
        NDS_BY_WIDTH(width, expand_words, items, words, values, count, true)
    } else {
        NDS_BY_WIDTH(width, expand_words, items, words, values, count, false)
    }
}

NDS_DEFINE_TOPIC(expand) = {.expand = expand};
