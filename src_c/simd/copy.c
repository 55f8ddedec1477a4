#include "simd/copy.h"

#include "array/items.h"

/* How many of `times` picks can load and store whole vectors, because later ones follow. */
NDS_INLINE int64_t whole_picks(const nds_byte_picks *picks, int64_t times, int64_t vector_bytes) {
    int64_t last = 0;
    while (last < times && (last * picks->step + picks->reach < vector_bytes ||
                            (last + 1) * picks->count < vector_bytes)) {
        last++;
    }
    return times - last;
}

/* Each tier defines PICKED_BYTES and pick_bytes(). */
#if TIER_AVX512
#include "simd/tiers/avx512/pick_bytes.h"
#elif TIER_AVX2
#include "simd/tiers/avx2/pick_bytes.h"
#elif TIER_NEON
#include "simd/tiers/neon/pick_bytes.h"
#else
#include "simd/tiers/portable/pick_bytes.h"
#endif

#if TIER_X86
#include "simd/tiers/avx2/transpose.h"
#endif

enum { SQUARE = 8, COLUMNS_AHEAD = 16 };

/* With both steps constant, the compiler loads whole vectors and shuffles them. */
NDS_INLINE void pack_every(char *restrict out, const char *items, int64_t n, int64_t apart,
                           int64_t width) {
    for (int64_t i = 0; i < n; i++) {
        memcpy(out + i * width, items + i * apart * width, (size_t)width);
    }
}

NDS_INLINE void pack_lines(char *out, int64_t out_step, const char *items, int64_t line_step,
                           int64_t lines, int64_t n, int64_t apart, int64_t width) {
    for (int64_t line = 0; line < lines; line++, out += out_step, items += line_step) {
        switch (apart) {
        case 2: pack_every(out, items, n, 2, width); break;
        case 3: pack_every(out, items, n, 3, width); break;
        default: pack_every(out, items, n, 4, width);
        }
    }
}

static void pack_strided(char *out, int64_t out_step, const char *items, int64_t line_step,
                         int64_t lines, int64_t n, int64_t apart, int64_t width) {
    switch (width) {
    case 1: pack_lines(out, out_step, items, line_step, lines, n, apart, 1); break;
    case 2: pack_lines(out, out_step, items, line_step, lines, n, apart, 2); break;
    case 4: pack_lines(out, out_step, items, line_step, lines, n, apart, 4); break;
    default: pack_lines(out, out_step, items, line_step, lines, n, apart, 8);
    }
}

NDS_INLINE void swap_bytes_of(char *out, const char *items, int64_t n, int64_t width) {
    for (int64_t at = 0; at < n * width; at += width) {
        char item[8];
        memcpy(item, items + at, (size_t)width);
        for (int64_t byte = 0; byte < width; byte++) {
            out[at + byte] = item[width - 1 - byte];
        }
    }
}

static void swap_bytes(char *out, const char *items, int64_t n, int64_t width) {
    switch (width) {
    case 2: swap_bytes_of(out, items, n, 2); break;
    case 4: swap_bytes_of(out, items, n, 4); break;
    case 8: swap_bytes_of(out, items, n, 8); break;
    default: memmove(out, items, (size_t)n);
    }
}

NDS_INLINE void transpose_items(nds_grid dst, nds_grid src, int64_t lines, int64_t length,
                                int64_t width) {
    for (int64_t first = 0; first + SQUARE <= length; first += SQUARE) {
        char *to = dst.data + first * width;
        const char *from = src.data + first * src.step;
        for (int64_t i = 0; i < SQUARE && first + COLUMNS_AHEAD + i < length; i++) {
            nds_prefetch_item(from + (COLUMNS_AHEAD + i) * src.step, lines * width);
        }
        int64_t line = 0;
#if TIER_X86
        for (; width >= 4 && line + 16 / width <= lines; line += 16 / width) {
            for (int64_t i = 0; i < SQUARE; i += 32 / width) {
                transpose_block(to + line * dst.line_step + i * width, dst.line_step,
                                from + i * src.step + line * width, src.step, width);
            }
        }
#endif
        for (; line < lines; line++) {
            for (int64_t i = 0; i < SQUARE; i++) {
                nds_copy_item(to + line * dst.line_step + i * width,
                              from + i * src.step + line * width, width);
            }
        }
    }
}

static int64_t transpose(nds_grid dst, nds_grid src, int64_t lines, int64_t length, int64_t width) {
    switch (width) {
    case 1: transpose_items(dst, src, lines, length, 1); break;
    case 2: transpose_items(dst, src, lines, length, 2); break;
    case 4: transpose_items(dst, src, lines, length, 4); break;
    default: transpose_items(dst, src, lines, length, 8);
    }
    return length - length % SQUARE;
}

static void interleave(char *out, const int64_t *a, const int64_t *b, int64_t n, bool past_cache) {
    int64_t i = 0;
#if TIER_X86
    if (past_cache && (uintptr_t)out % 16 == 0) {
        for (; i + 2 <= n; i += 2) {
            interleave_pairs_past_cache(out + 16 * i, a + i, b + i);
        }
        vec_fence_stores();
    }
#endif
    (void)past_cache;
    for (; i < n; i++) {
        nds_store_index(out, 2 * i, a[i], 8);
        nds_store_index(out, 2 * i + 1, b[i], 8);
    }
}

/* Stores whole vectors, and the next line overwrites the excess. */
#define FILL_LINES(bits)                                                                           \
    for (char *end = out + lines * n * width; out < end; out += n * width, items += item_step) {   \
        uint##bits##_t item = nds_load##bits(items);                                               \
        int64_t done = 0;                                                                          \
        for (bool fits = end - out >= n * width + REGISTER_BYTES; fits && done < n * width;        \
             done += REGISTER_BYTES) {                                                             \
            for (int at = 0; at < REGISTER_BYTES; at += bits / 8) {                                \
                nds_store##bits(out + done + at, item);                                            \
            }                                                                                      \
        }                                                                                          \
        for (; done < n * width; done += bits / 8) {                                               \
            nds_store##bits(out + done, item);                                                     \
        }                                                                                          \
    }

static void fill_lines(char *out, const char *items, int64_t item_step, int64_t lines, int64_t n,
                       int64_t width) {
    switch (width) {
    case 1: FILL_LINES(8) break;
    case 2: FILL_LINES(16) break;
    case 4: FILL_LINES(32) break;
    default: FILL_LINES(64)
    }
}

NDS_DEFINE_TOPIC(copy) = {
    .fill_lines = fill_lines,
    .picked_bytes = PICKED_BYTES,
    .pick_bytes = pick_bytes,
    .pack_strided = pack_strided,
    .swap_bytes = swap_bytes,
    .transpose = transpose,
    .interleave = interleave,
};
