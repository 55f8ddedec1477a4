/* The loops over a mask's words. The tier that includes them supplies the work on one word. */
#ifndef NDS_SHARED_MASKS_H
#define NDS_SHARED_MASKS_H

#include "array/items.h"
#include "simd/shared/stream.h"
#include "simd/simd.h"

/* One bit for each of 64 flags. */
NDS_INLINE uint64_t pack_word(const uint8_t *flags);
/* Writes `base` + the position of each set bit, and other values up to 72 in all. */
NDS_INLINE void decode_word(int64_t *out, uint64_t word, int64_t base);
/* Copies the items, of up to 8 bytes, of the set bits. May read and write WORD_OVERRUN bytes past
 * both. */
NDS_INLINE void compress_word(char *out, const char *items, uint64_t word, int64_t width);

enum { WORD_OVERRUN = 64 };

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
    for (; n >= 64; n -= 64, flags += 64) {
        uint64_t word = pack_word(flags);
        *words++ = word;
        count += nds_popcount(word);
    }
    if (n > 0) {
        uint8_t padded[64] = {0};
        nds_copy_item((char *)padded, (const char *)flags, n);
        *words = pack_word(padded);
        count += nds_popcount(*words);
    }
    return count;
}

NDS_INLINE void decode_bit_by_bit(int64_t *out, uint64_t word, int64_t base) {
    for (; word; word &= word - 1) {
        *out++ = base + nds_lowest_bit(word);
    }
}

/* Writes the first `blind` positions whether or not they exist, since a branch on so few random
 * bits would often be mispredicted. */
NDS_INLINE void decode_blindly(int64_t *out, uint64_t word, int64_t base, int blind) {
    for (int i = 0; i < blind; i++, word &= word - 1) {
        *out++ = base + nds_lowest_bit(word | UINT64_C(1) << 63);
    }
    decode_bit_by_bit(out, word, base);
}

typedef enum { RARE, SPARSE, SCATTERED, DENSE } density;

NDS_INLINE void decode_words(int64_t *out, const int64_t *end, uint64_t word,
                             const uint64_t *following, int64_t base, density method) {
    for (;; word = *following++, base += 64) {
        if (method != DENSE) {
            decode_blindly(out, word, base, method == RARE ? 0 : method == SPARSE ? 2 : 6);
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

NDS_INLINE void compress_bit_by_bit(char *out, const char *items, uint64_t word, int64_t width) {
    for (; word; word &= word - 1, out += width) {
        nds_copy_item(out, items + nds_lowest_bit(word) * width, width);
    }
}

_Static_assert(STREAM_PIECE + 64 * NDS_COMPRESS_WIDEST + WORD_OVERRUN <= PIECE_ROOM, "a word fits");

/* With a `piece`, the items gather there and go on past the cache. */
NDS_INLINE void compress_words(char *out, const char *items, const uint64_t *words, int64_t count,
                               char *piece, int64_t width) {
    char *to = piece ? piece : out;
    for (int64_t left = count * width; left > 0; items += 64 * width) {
        uint64_t word = *words++;
        if (!word) {
            continue;
        }
        if (width <= 8) {
            nds_prefetch_span(items, NDS_STREAM_AHEAD, 64 * width);
        }
        int64_t bytes = nds_popcount(word) * width;
        left -= bytes;
        /* Items still to come are what makes an overrun safe, in the source as in the output. */
        if (width <= 8 && left >= WORD_OVERRUN) {
            compress_word(to, items, word, width);
        } else if (word == UINT64_MAX) {
            memcpy(to, items, (size_t)bytes);
        } else {
            compress_bit_by_bit(to, items, word, width);
        }
        to += bytes;
        if (piece && to - piece >= STREAM_PIECE) {
            int64_t sent = (to - piece - bytes_to_line(out)) / NDS_CACHE_LINE * NDS_CACHE_LINE +
                           bytes_to_line(out);
            stream_bytes(out, piece, sent);
            memcpy(piece, piece + sent, NDS_CACHE_LINE);
            out += sent, to -= sent;
        }
    }
    if (piece) {
        stream_bytes(out, piece, to - piece);
        end_stream();
    }
}

static void compress_any(char *out, const char *items, const uint64_t *words, int64_t count,
                         int64_t width, char *piece) {
    switch (width) {
    case 1: compress_words(out, items, words, count, piece, 1); break;
    case 2: compress_words(out, items, words, count, piece, 2); break;
    case 3: compress_words(out, items, words, count, piece, 3); break;
    case 4: compress_words(out, items, words, count, piece, 4); break;
    case 5: compress_words(out, items, words, count, piece, 5); break;
    case 6: compress_words(out, items, words, count, piece, 6); break;
    case 7: compress_words(out, items, words, count, piece, 7); break;
    case 8: compress_words(out, items, words, count, piece, 8); break;
    case 16: compress_words(out, items, words, count, piece, 16); break;
    default: compress_words(out, items, words, count, piece, nds_max(width, 9));
    }
}

static void compress(char *out, const char *items, const uint64_t *words, int64_t count,
                     int64_t width) {
    compress_any(out, items, words, count, width, NULL);
}

static void compress_past_cache(char *out, const char *items, const uint64_t *words, int64_t count,
                                int64_t width) {
    piece_room room;
    compress_any(out, items, words, count, width, STREAMS ? piece_in(room) : NULL);
}

#endif
