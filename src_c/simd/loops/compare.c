#include "simd/loops/compare.h"

#include "array/items.h"
#include "simd/shared/stream.h"

enum { GROUP = 32 };

NDS_INLINE uint64_t lowest_bits(int64_t n) {
    return UINT64_MAX >> (64 - n);
}

/* The bits from `first` on: at least 57 of them. */
NDS_INLINE uint64_t bits_from(const uint64_t *words, int64_t first) {
    return nds_load64((const char *)words + (first >> 3)) >> (first & 7);
}

#ifdef __AVX2__
#include <immintrin.h>

NDS_INLINE __m256i repeated(uint64_t value, int64_t width) {
    return width == 1   ? _mm256_set1_epi8((char)value)
           : width == 2 ? _mm256_set1_epi16((short)value)
           : width == 4 ? _mm256_set1_epi32((int)value)
                        : _mm256_set1_epi64x((int64_t)value);
}

NDS_INLINE __m256i load(const void *from) {
    return _mm256_loadu_si256((const __m256i *)from);
}

NDS_INLINE __m256i exceeds(__m256i a, __m256i b, int64_t width) {
    return width == 1   ? _mm256_cmpgt_epi8(a, b)
           : width == 2 ? _mm256_cmpgt_epi16(a, b)
           : width == 4 ? _mm256_cmpgt_epi32(a, b)
                        : _mm256_cmpgt_epi64(a, b);
}

/* All ones for each item of a vector that is not in the range. The comparison is signed, so both
 * sides are moved by the sign bit. */
NDS_INLINE __m256i misses(const char *items, int vector, nds_key_range range, int64_t width) {
    uint64_t sign = UINT64_C(1) << (8 * width - 1);
    __m256i low = repeated(range.low ^ sign, width), span = repeated(range.span ^ sign, width);
    __m256i keys = load(items + 32 * vector);
    if (range.mirrors) {
        __m256i negative = width == 2   ? _mm256_srai_epi16(keys, 15)
                           : width == 4 ? _mm256_srai_epi32(keys, 31)
                                        : _mm256_cmpgt_epi64(_mm256_setzero_si256(), keys);
        keys = _mm256_xor_si256(keys, _mm256_and_si256(negative, repeated(sign - 1, width)));
    }
    keys = width == 1   ? _mm256_sub_epi8(keys, low)
           : width == 2 ? _mm256_sub_epi16(keys, low)
           : width == 4 ? _mm256_sub_epi32(keys, low)
                        : _mm256_sub_epi64(keys, low);
    return exceeds(keys, span, width);
}

/* Two vectors' answers at half the width. As in all packing, the halves of vectors stay apart. */
NDS_INLINE __m256i paired(const char *items, int first, nds_key_range range, int64_t width) {
    return _mm256_packs_epi16(misses(items, first, range, width),
                              misses(items, first + 1, range, width));
}

NDS_INLINE __m256i quartered(const char *items, int first, nds_key_range range, int64_t width) {
    return _mm256_packs_epi16(paired(items, first, range, width),
                              paired(items, first + 2, range, width));
}

NDS_INLINE uint64_t misses_of_group(const char *items, nds_key_range range, int64_t width) {
    __m256i bytes;
    if (width == 1) {
        bytes = misses(items, 0, range, 1);
    } else if (width == 2) {
        bytes = _mm256_permute4x64_epi64(paired(items, 0, range, 2), _MM_SHUFFLE(3, 1, 2, 0));
    } else if (width == 4) {
        bytes = _mm256_permutevar8x32_epi32(quartered(items, 0, range, 4),
                                            _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
    } else {
        bytes = _mm256_packs_epi16(quartered(items, 0, range, 8), quartered(items, 4, range, 8));
        __m128i order = _mm_setr_epi8(0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15);
        bytes = _mm256_shuffle_epi8(_mm256_permute4x64_epi64(bytes, _MM_SHUFFLE(3, 1, 2, 0)),
                                    _mm256_broadcastsi128_si256(order));
    }
    return (uint32_t)_mm256_movemask_epi8(bytes);
}

NDS_INLINE void spread_group(uint8_t *flags, uint64_t bits) {
    const int64_t ones = 0x0101010101010101;
    __m256i bytes =
        _mm256_shuffle_epi8(repeated(bits, 4), _mm256_setr_epi64x(0, ones, 2 * ones, 3 * ones));
    bytes = _mm256_and_si256(bytes, repeated(UINT64_C(0x8040201008040201), 8));
    _mm256_storeu_si256((__m256i *)flags, _mm256_min_epu8(bytes, repeated(1, 1)));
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

NDS_INLINE void spread_group(uint8_t *flags, uint64_t bits) {
    const uint64_t ones = UINT64_C(0x0101010101010101);
    for (int i = 0; i < GROUP; i += 8) {
        /* Each byte keeps its own bit, and the sum carries that to the top. */
        uint64_t own = (bits >> i & 255) * ones & UINT64_C(0x8040201008040201);
        nds_store64((char *)flags + i, (own + 127 * ones) >> 7 & ones);
    }
}
#endif

NDS_INLINE uint64_t word_in_range(const char *items, nds_key_range range, int64_t width) {
    uint64_t missed = misses_of_group(items, range, width) |
                      misses_of_group(items + GROUP * width, range, width) << GROUP;
    return missed ^ ((uint64_t)range.outside - 1);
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

NDS_INLINE uint64_t shifted_word(const uint8_t *bytes, int skip) {
    return nds_load64((const char *)bytes) >> skip | (uint64_t)bytes[8] << 1 << (63 - skip);
}

static int64_t shift(uint64_t *words, const uint8_t *bytes, int skip, int64_t n) {
    int64_t count = 0;
    for (; n > 64; n -= 64, bytes += 8) {
        count += nds_popcount(*words++ = shifted_word(bytes, skip));
    }
    uint8_t padded[9] = {0};
    memcpy(padded, bytes, (size_t)(skip + n + 7) / 8);
    return count + nds_popcount(*words = shifted_word(padded, skip) & lowest_bits(n));
}

static int64_t combine(uint64_t *words, const uint64_t *a, const uint64_t *b, int64_t n,
                       nds_truth_table table) {
    uint64_t lines[4];
    for (int line = 0; line < 4; line++) {
        lines[line] = 0 - (uint64_t)(table >> line & 1);
    }
    int64_t last = (n - 1) / 64, count = 0;
    NDS_INDEPENDENT
    for (int64_t i = 0; i <= last; i++) {
        uint64_t without_a = lines[0] ^ (b[i] & (lines[0] ^ lines[1]));
        uint64_t with_a = lines[2] ^ (b[i] & (lines[2] ^ lines[3]));
        words[i] = without_a ^ (a[i] & (without_a ^ with_a));
    }
    words[last] &= lowest_bits(n - 64 * last);
#pragma GCC unroll 4
    for (int64_t i = 0; i <= last; i++) {
        count += nds_popcount(words[i]);
    }
    return count;
}

static void add_transposed(uint64_t *words, int64_t first, int64_t lines, int64_t line_step,
                           const uint64_t *columns, int64_t column_step) {
    uint64_t square[64];
    for (int i = 0; i < 64; i++) {
        square[i] = columns[i * column_step];
    }
    /* Each round swaps the two off-diagonal quarters of every square of twice that side. */
#pragma GCC unroll 6
    for (int side = 32; side > 0; side /= 2) {
        uint64_t low_halves = UINT64_MAX / ((UINT64_C(1) << side) + 1);
        for (int top = 0; top < 64; top += 2 * side) {
            for (int i = top; i < top + side; i++) {
                uint64_t differing = (square[i] >> side ^ square[i + side]) & low_halves;
                square[i] ^= differing << side;
                square[i + side] ^= differing;
            }
        }
    }
    for (int64_t line = 0; line < lines; line++, first += line_step) {
        uint64_t spilled = square[line] >> 1 >> (63 - (first & 63));
        words[first >> 6] |= square[line] << (first & 63);
        words[(first >> 6) + (spilled != 0)] |= spilled;
    }
}

/* `room` flags may be written, which is at least `n`. */
NDS_INLINE void spread_line(uint8_t *flags, const uint64_t *words, int64_t first, int64_t n,
                            int64_t room) {
    int64_t i = 0;
    for (int64_t end = nds_min(n, room - GROUP + 1); i < end; i += GROUP) {
        spread_group(flags + i, bits_from(words, first + i));
    }
    if (i < n) {
        uint8_t last[GROUP];
        spread_group(last, bits_from(words, first + i));
        nds_copy_item((char *)flags + i, (char *)last, nds_min(n - i, GROUP));
    }
}

NDS_INLINE uint8_t bit_at(const uint64_t *words, int64_t position) {
    return words[position >> 6] >> (position & 63) & 1;
}

static void spread(uint8_t *flags, const uint64_t *words, int64_t first, int64_t lines,
                   int64_t line_step, int64_t n, int64_t step) {
    for (; step > 1 && line_step == 1 && lines >= 8; lines -= 8, flags += 8 * n, first += 8) {
        for (int64_t i = 0; i < n; i++) {
            uint64_t column = bits_from(words, first + i * step);
            for (int line = 0; line < 8; line++) {
                flags[line * n + i] = column >> line & 1;
            }
        }
    }
    for (; lines > 0; lines--, flags += n, first += line_step) {
        if (step == 1) {
            spread_line(flags, words, first, n, lines * n);
        } else if (step == 0 && n <= GROUP && lines * n >= GROUP) {
            memset(flags, bit_at(words, first), GROUP);
        } else if (step == 0) {
            memset(flags, bit_at(words, first), (size_t)n);
        } else {
            for (int64_t i = 0; i < n; i++) {
                flags[i] = bit_at(words, first + i * step);
            }
        }
    }
}

static void count_along(int64_t *counts, const uint64_t *words, int64_t first, int64_t lines,
                        int64_t line_step, int64_t n) {
    enum { AT_ONCE = 56 };
    int64_t whole = (n - 1) / AT_ONCE * AT_ONCE;
    uint64_t last = lowest_bits(n - whole);
    for (int64_t line = 0; line < lines; line++, first += line_step) {
        int64_t count = nds_popcount(bits_from(words, first + whole) & last);
        for (int64_t i = 0; i < whole; i += AT_ONCE) {
            count += nds_popcount(bits_from(words, first + i) & lowest_bits(AT_ONCE));
        }
        counts[line] += count;
    }
}

static void count_across(int64_t *counts, const uint64_t *words, int64_t first, int64_t lines,
                         int64_t line_step, int64_t n) {
    for (int64_t some; lines > 0; lines -= some, first += some * line_step) {
        some = nds_min(lines, UINT8_MAX);
        for (int64_t column = 0; column < n; column += GROUP) {
            uint8_t sums[GROUP] = {0}, flags[GROUP];
            for (int64_t line = 0; line < some; line++) {
                spread_group(flags, bits_from(words, first + line * line_step + column));
                for (int i = 0; i < GROUP; i++) {
                    sums[i] = (uint8_t)(sums[i] + flags[i]);
                }
            }
            for (int64_t i = 0, end = nds_min(GROUP, n - column); i < end; i++) {
                counts[column + i] += sums[i];
            }
        }
    }
}

#ifdef __AVX2__
/* Blends whole lines of an aligned `out`, and returns how many items that is. */
NDS_INLINE int64_t blend_lines(char *out, const uint8_t *flags, const char *x, const char *y,
                               int64_t n, int64_t width) {
    int64_t whole = n & -(NDS_CACHE_LINE / width);
    for (int64_t at = 0; at < whole * width; at += 32, flags += 32 / width) {
        __m256i wide;
        if (width == 8) {
            wide = _mm256_cvtepu8_epi64(_mm_cvtsi32_si128((int)nds_load32((const char *)flags)));
        } else if (width == 4) {
            wide = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)flags));
        } else {
            wide = width == 2 ? _mm256_cvtepu8_epi16(_mm_loadu_si128((const __m128i *)flags))
                              : load(flags);
        }
        nds_prefetch_span(x + at, STREAM_PIECE, 1);
        nds_prefetch_span(y + at, STREAM_PIECE, 1);
        __m256i set = exceeds(width == 1 ? _mm256_min_epu8(wide, repeated(1, 1)) : wide,
                              _mm256_setzero_si256(), width);
        _mm256_stream_si256((__m256i *)(out + at),
                            _mm256_blendv_epi8(load(y + at), load(x + at), set));
    }
    return whole;
}
#endif

static void blend_past_cache(char *out, const uint8_t *flags, const char *x, const char *y,
                             int64_t n, int64_t width) {
    int64_t done = 0;
#ifdef __AVX2__
    if ((uintptr_t)out % (uintptr_t)width == 0) {
        done = nds_min(bytes_to_line(out) / width, n);
        nds_simd->blend(out, flags, x, y, done, width);
        int64_t at = done * width;
        switch (width) {
        case 1: done += blend_lines(out + at, flags + done, x + at, y + at, n - done, 1); break;
        case 2: done += blend_lines(out + at, flags + done, x + at, y + at, n - done, 2); break;
        case 4: done += blend_lines(out + at, flags + done, x + at, y + at, n - done, 4); break;
        default: done += blend_lines(out + at, flags + done, x + at, y + at, n - done, 8); break;
        }
    }
#endif
    nds_simd->blend(out + done * width, flags + done, x + done * width, y + done * width, n - done,
                    width);
}

const struct nds_compare_loops NDS_TIERED(nds_compare_loops) = {
    pack_in_range, shift,        combine,          add_transposed, spread,
    count_along,   count_across, blend_past_cache, end_stream,
};
