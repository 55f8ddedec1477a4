#include "simd/select.h"

#include "array/items.h"
#include "simd/tiers/vector.h"
#include "simd/tiers/words.h"

/* Items that go past the cache first gather in a buffer. Reading and writing overlap best when they
 * take turns after STREAM_PIECE bytes. */
enum { STREAM_PIECE = 1024, PAGE = 4096 };

NDS_INLINE int64_t bytes_to_line(const char *out) {
    return (int64_t)((0 - (uintptr_t)out) % NDS_CACHE_LINE);
}

/* Only whole lines go past the cache. */
NDS_INLINE void stream_bytes(char *out, const char *from, int64_t bytes) {
    int64_t done = 0;
#if TIER_X86
    done = nds_min(bytes_to_line(out), bytes);
    nds_copy_item(out, from, done);
    for (; done + NDS_CACHE_LINE <= bytes; done += NDS_CACHE_LINE) {
        for (int at = 0; at < NDS_CACHE_LINE; at += VEC_BYTES) {
            vec_store_past_cache(out + done + at, vec_load(from + done + at));
        }
    }
#endif
    nds_copy_item(out + done, from + done, bytes - done);
}

static void end_past_cache(void) {
#if TIER_X86
    vec_fence_stores();
#endif
}

_Static_assert(STREAM_PIECE + 64 * NDS_COMPRESS_WIDEST + WORD_OVERRUN <= PAGE, "a word fits");

/* If `piece` is a buffer, the items gather there and go on past the cache. */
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
        end_past_cache();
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
#if TIER_X86
    /* The buffer lies within one page, since a store that crosses two can stall until the
     * non-temporal stores before it are done. */
    char pages[2 * PAGE];
    compress_any(out, items, words, count, width, pages + (0 - (uintptr_t)pages) % PAGE);
#else
    compress(out, items, words, count, width);
#endif
}

#define BLEND(bits)                                                                                \
    NDS_INDEPENDENT                                                                                \
    for (int64_t i = 0; i < n; i++) {                                                              \
        uint##bits##_t from_x = nds_load##bits(x + i * (bits / 8));                                \
        uint##bits##_t from_y = nds_load##bits(y + i * (bits / 8));                                \
        uint##bits##_t all = (uint##bits##_t)(int##bits##_t)(int8_t)-(flags[i] != 0);              \
        nds_store##bits(out + i * (bits / 8), from_y ^ ((from_x ^ from_y) & all));                 \
    }

static void blend(char *out, const uint8_t *flags, const char *x, const char *y, int64_t n,
                  int64_t width) {
    switch (width) {
    case 1: BLEND(8) break;
    case 2: BLEND(16) break;
    case 4: BLEND(32) break;
    default: BLEND(64)
    }
}

#if TIER_X86
/* Blends whole lines of an aligned `out`, and returns how many items that is. */
NDS_INLINE int64_t blend_lines(char *out, const uint8_t *flags, const char *x, const char *y,
                               int64_t n, int64_t width) {
    int64_t whole = n & -(NDS_CACHE_LINE / width);
    for (int64_t at = 0; at < whole * width; at += VEC_BYTES, flags += VEC_BYTES / width) {
        vec unset = vec_equal(vec_load_bytes(flags, width), vec_zero(), width);
        nds_prefetch_span(x + at, STREAM_PIECE, 1);
        nds_prefetch_span(y + at, STREAM_PIECE, 1);
        vec_store_past_cache(out + at,
                             vec_select(unset, vec_load(y + at), vec_load(x + at), width));
    }
    return whole;
}
#endif

static void blend_past_cache(char *out, const uint8_t *flags, const char *x, const char *y,
                             int64_t n, int64_t width) {
    int64_t done = 0;
#if TIER_X86
    if ((uintptr_t)out % (uintptr_t)width == 0) {
        done = nds_min(bytes_to_line(out) / width, n);
        blend(out, flags, x, y, done, width);
        int64_t at = done * width;
        switch (width) {
        case 1: done += blend_lines(out + at, flags + done, x + at, y + at, n - done, 1); break;
        case 2: done += blend_lines(out + at, flags + done, x + at, y + at, n - done, 2); break;
        case 4: done += blend_lines(out + at, flags + done, x + at, y + at, n - done, 4); break;
        default: done += blend_lines(out + at, flags + done, x + at, y + at, n - done, 8); break;
        }
    }
#endif
    blend(out + done * width, flags + done, x + done * width, y + done * width, n - done, width);
}

NDS_DEFINE_TOPIC(select) = {
    .compress = compress,
    .compress_past_cache = compress_past_cache,
    .blend = blend,
    .blend_past_cache = blend_past_cache,
    .end_past_cache = end_past_cache,
};
