#include "simd/masks.h"

#include "array/items.h"
#include "array/pin.h"
#include "simd/tiers/words.h"

enum { GROUP = 32 }; /* the bits of one unpack_group() */

/* The bits from `first` on: at least 57 of them. */
NDS_INLINE uint64_t bits_from(const uint64_t *words, int64_t first) {
    return nds_load64((const char *)words + (first >> 3)) >> (first & 7);
}

NDS_INLINE bool has_bits(const char *item, uint64_t bits, int64_t width) {
    switch (width) {
    case 1: return (nds_load8(item) & (uint8_t)bits) != 0;
    case 2: return (nds_load16(item) & (uint16_t)bits) != 0;
    case 4: return (nds_load32(item) & (uint32_t)bits) != 0;
    case 8: return (nds_load64(item) & bits) != 0;
    default: return ((nds_load64(item) | nds_load64(item + 8)) & bits) != 0;
    }
}

NDS_INLINE void flag_items(uint8_t *restrict flags, const char *items, int64_t n, uint64_t bits,
                           int64_t width) {
    for (int64_t i = 0; i < n; i++) {
        flags[i] = has_bits(items + i * width, bits, width);
    }
}

static void truth(uint8_t *flags, const char *items, int64_t n, uint64_t bits, int64_t width) {
    NDS_BY_WIDTH(width, flag_items, flags, items, n, bits);
}

static int64_t pack(uint64_t *words, const uint8_t *flags, int64_t n) {
    int64_t count = 0;
#pragma GCC unroll 4
    for (; n >= 64; n -= 64, flags += 64) {
        uint64_t word = nds_pinned(pack_word(flags));
        *words++ = word;
        count += nds_popcount(word);
    }
    if (n > 0) {
        uint8_t padded[64] = {0};
        nds_copy_item((char *)padded, (const char *)flags, n % 64);
        *words = nds_pinned(pack_word(padded));
        count += nds_popcount(*words);
    }
    return count;
}

/* A counter as wide as the items needs no shuffles. */
#define COUNT_ZEROS(bits, item)                                                                    \
    {                                                                                              \
        uint##bits##_t own = 0;                                                                    \
        _Pragma("GCC unroll 4") for (int64_t i = 0; i < n; i++) {                                  \
            own = (uint##bits##_t)(own + (((item) & (uint##bits##_t)truth_bits) == 0));            \
        }                                                                                          \
        return n - (int64_t)own;                                                                   \
    }

static int64_t count_true(const char *items, int64_t n, uint64_t truth_bits, int64_t width) {
    uint64_t words[NDS_LONGEST_COUNT / 64];
    switch (width) {
    case 1: return pack(words, (const uint8_t *)items, n);
    case 2: COUNT_ZEROS(16, nds_load16(items + 2 * i))
    case 4: COUNT_ZEROS(32, nds_load32(items + 4 * i))
    case 8: COUNT_ZEROS(64, nds_load64(items + 8 * i))
    default: COUNT_ZEROS(64, nds_load64(items + 16 * i) | nds_load64(items + 16 * i + 8))
    }
}

NDS_INLINE void count_lines(uint8_t *restrict sums, const char *items, int64_t n, int64_t lines,
                            int64_t line_step, uint64_t bits, int64_t width) {
    for (int64_t line = 0; line < lines; line++) {
        for (int64_t i = 0; i < n; i++) {
            sums[i] =
                (uint8_t)(sums[i] + has_bits(items + line * line_step + i * width, bits, width));
        }
    }
}

static void count_true_across(int64_t *counts, const char *items, int64_t n, int64_t lines,
                              int64_t line_step, uint64_t bits, int64_t width) {
    uint8_t sums[NDS_COUNTED_COLUMNS];
    memset(sums, 0, (size_t)n);
    NDS_BY_WIDTH(width, count_lines, sums, items, n, lines, line_step, bits)
    for (int64_t i = 0; i < n; i++) {
        counts[i] += sums[i];
    }
}

/* Writes the first `speculated` positions whether or not they exist, since a branch on so few
 * random bits would often be mispredicted. */
NDS_INLINE void decode_speculatively(int64_t *out, uint64_t word, int64_t base, int speculated) {
    for (int i = 0; i < speculated; i++, word &= word - 1) {
        *out++ = base + nds_lowest_bit(word | UINT64_C(1) << 63);
    }
    decode_bit_by_bit(out, word, base);
}

typedef enum { RARE, SPARSE, SCATTERED, DENSE } density;

NDS_INLINE void decode_words(int64_t *out, const int64_t *end, uint64_t word,
                             const uint64_t *following, int64_t base, density method) {
    for (;; word = *following++, base += 64) {
        if (method != DENSE) {
            decode_speculatively(out, word, base, method == RARE ? 0 : method == SPARSE ? 2 : 6);
        } else if (word) {
            decode_word(out, word, base);
        }
        out += nds_popcount(word);
        if (out >= end) {
            return;
        }
    }
}

static void decode(int64_t *out, const uint64_t *words, int64_t skip, int64_t n, int64_t base,
                   int64_t per_mille) {
    for (; skip > 0 && skip >= nds_popcount(*words); base += 64) {
        skip -= nds_popcount(*words++);
    }
    uint64_t word = *words++;
    for (; skip > 0; skip--) {
        word &= word - 1;
    }
    if (per_mille < 1) {
        decode_words(out, out + n, word, words, base, RARE);
    } else if (per_mille < 16) {
        decode_words(out, out + n, word, words, base, SPARSE);
    } else if (per_mille < 64) {
        decode_words(out, out + n, word, words, base, SCATTERED);
    } else {
        decode_words(out, out + n, word, words, base, DENSE);
    }
}

static void rank(int64_t *out, const int64_t *positions, int64_t n, const uint64_t *words,
                 int64_t base, int64_t before) {
    int64_t before_word[NDS_RANK_WORDS];
    for (int64_t word = 0; n > 0 && word <= (positions[n - 1] - base) / 64; word++) {
        before_word[word] = before;
        before += nds_popcount(words[word]);
    }
    for (int64_t i = 0; i < n; i++) {
        uint64_t bit = (uint64_t)(positions[i] - base), below = (UINT64_C(1) << bit % 64) - 1;
        out[i] = before_word[bit / 64] + nds_popcount(words[bit / 64] & below);
    }
}

NDS_INLINE uint64_t shifted_word(const uint8_t *bytes, int skip) {
    uint64_t high = (uint64_t)bytes[8] << 1 << (63 - skip);
    return nds_pinned(nds_load64((const char *)bytes) >> skip | high);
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

/* `capacity` flags may be written, which is at least `n`. */
NDS_INLINE void unpack_line(uint8_t *flags, const uint64_t *words, int64_t first, int64_t n,
                            int64_t capacity) {
    int64_t i = 0;
    for (int64_t end = nds_min(n, capacity - GROUP + 1); i < end; i += GROUP) {
        unpack_group(flags + i, bits_from(words, first + i));
    }
    if (i < n) {
        uint8_t last[GROUP];
        unpack_group(last, bits_from(words, first + i));
        nds_copy_item((char *)flags + i, (char *)last, nds_min(n - i, GROUP));
    }
}

NDS_INLINE uint8_t bit_at(const uint64_t *words, int64_t position) {
    return words[position >> 6] >> (position & 63) & 1;
}

/* For a constant `step` of up to 4, all the bits become flags, and vector shuffles pick among them.
 * Returns how many flags it wrote. */
NDS_INLINE int64_t unpack_short_steps(uint8_t *restrict flags, const uint64_t *words, int64_t first,
                                      int64_t n, int step) {
    enum { RUN = 8 * GROUP };
    uint8_t all[4 * RUN];
    int64_t done = 0;
    for (; done + RUN <= n; done += RUN) {
        for (int i = 0; i < step * RUN; i += GROUP) {
            unpack_group(all + i, bits_from(words, first + done * step + i));
        }
        for (int i = 0; i < RUN; i++) {
            flags[done + i] = all[i * step];
        }
    }
    return done;
}

static void unpack_strided_line(uint8_t *restrict flags, const uint64_t *words, int64_t first,
                                int64_t n, int64_t step) {
    int64_t done = step == 2   ? unpack_short_steps(flags, words, first, n, 2)
                   : step == 3 ? unpack_short_steps(flags, words, first, n, 3)
                   : step == 4 ? unpack_short_steps(flags, words, first, n, 4)
                               : 0;
    if (n - done >= GROUP) {
        /* Eight steps are `step` whole bytes, so each eight bits lie at the same places. */
        const uint64_t ones = UINT64_C(0x0101010101010101);
        const uint8_t *bytes = (const uint8_t *)words;
        int64_t offsets[8];
        uint64_t places = 0;
        for (int i = 0; i < 8; i++) {
            int64_t bit = first + (done + i) * step;
            offsets[i] = bit >> 3;
            places |= UINT64_C(1) << (8 * i + (bit & 7));
        }
        for (int64_t at = 0; done + 8 <= n; done += 8, at += step) {
            uint64_t eight = 0;
            for (int i = 0; i < 8; i++) {
                eight |= (uint64_t)bytes[at + offsets[i]] << 8 * i;
            }
            nds_store64((char *)flags + done, ((eight & places) + 127 * ones) >> 7 & ones);
        }
    }
    for (; done < n; done++) {
        flags[done] = bit_at(words, first + done * step);
    }
}

/* For a constant `n` of up to 4 columns, whose bits are consecutive. Returns how many lines it did.
 */
NDS_INLINE int64_t unpack_few_columns(uint8_t *restrict flags, const uint64_t *words, int64_t first,
                                      int64_t lines, int64_t step, int n) {
    enum { RUN = 4 * GROUP };
    uint8_t columns[4][RUN];
    int64_t done = 0;
    for (; done + RUN <= lines; done += RUN) {
        for (int i = 0; i < n; i++) {
            for (int line = 0; line < RUN; line += GROUP) {
                unpack_group(columns[i] + line, bits_from(words, first + i * step + done + line));
            }
        }
        for (int line = 0; line < RUN; line++) {
            for (int i = 0; i < n; i++) {
                flags[(done + line) * n + i] = columns[i][line];
            }
        }
    }
    return done;
}

static void unpack(uint8_t *flags, const uint64_t *words, int64_t first, int64_t lines,
                   int64_t line_step, int64_t n, int64_t step) {
    if (step > 1 && line_step == 1) {
        int64_t done = n == 2   ? unpack_few_columns(flags, words, first, lines, step, 2)
                       : n == 3 ? unpack_few_columns(flags, words, first, lines, step, 3)
                       : n == 4 ? unpack_few_columns(flags, words, first, lines, step, 4)
                                : 0;
        lines -= done, flags += done * n, first += done;
    }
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
            unpack_line(flags, words, first, n, lines * n);
        } else if (step == 0 && n <= GROUP && lines * n >= GROUP) {
            memset(flags, bit_at(words, first), GROUP);
        } else if (step == 0) {
            memset(flags, bit_at(words, first), (size_t)n);
        } else {
            unpack_strided_line(flags, words, first, n, step);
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
                unpack_group(flags, bits_from(words, first + line * line_step + column));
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

NDS_DEFINE_TOPIC(masks) = {
    .truth = truth,
    .count_true = count_true,
    .count_true_across = count_true_across,
    .pack = pack,
    .shift = shift,
    .combine = combine,
    .add_transposed = add_transposed,
    .unpack = unpack,
    .decode = decode,
    .rank = rank,
    .count_along = count_along,
    .count_across = count_across,
};
