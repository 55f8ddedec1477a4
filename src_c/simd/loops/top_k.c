#include "simd/loops/top_k.h"

#include "array/items.h"

#ifdef __AVX2__
#include <immintrin.h>

NDS_INLINE __m256i load(const void *address) {
    return _mm256_loadu_si256((const __m256i *)address);
}

NDS_INLINE void store(void *address, __m256i vector) {
    _mm256_storeu_si256((__m256i *)address, vector);
}
#endif

#define PASTE_EXPANDED(a, b) a##b
#define PASTE(a, b) PASTE_EXPANDED(a, b)

/* Keeps a short loop whole until it is vectorised, and then unrolls it into registers. */
#define FEW_VECTORS _Pragma("GCC unroll 4")
#define ONE_VECTOR _Pragma("GCC unroll 1")

enum { PADDED_TO = 8, BYTES_AHEAD = 2048, SQUARE = 8, COLUMNS_AHEAD = 16 };

/* Calls `body` with n's padded size as its last argument, a constant for the small ones. */
#define BY_PADDED_SIZE(n, body, ...)                                                               \
    switch (((n) + PADDED_TO - 1) / PADDED_TO) {                                                   \
    case 0:                                                                                        \
    case 1: body(__VA_ARGS__, PADDED_TO); break;                                                   \
    case 2: body(__VA_ARGS__, 2 * PADDED_TO); break;                                               \
    case 3: body(__VA_ARGS__, 3 * PADDED_TO); break;                                               \
    case 4: body(__VA_ARGS__, 4 * PADDED_TO); break;                                               \
    default: body(__VA_ARGS__, (int)((n) + PADDED_TO - 1) & -PADDED_TO);                           \
    }

#define BITS 32
#include "simd/loops/top_k_of_width.h"
#define BITS 64
#include "simd/loops/top_k_of_width.h"

static int64_t join_parts(char *keys, int64_t n) {
    int64_t lowest = INT64_MAX;
    for (int64_t i = 0; i < n; i++) {
        uint64_t parts = nds_load64(keys + 8 * i), real = parts & UINT32_MAX, imag = parts >> 32;
        bool is_nan = (real == INT32_MAX) | (imag == INT32_MAX);
        int64_t key = is_nan ? INT64_MAX : (int64_t)(real << 32 | (imag ^ UINT64_C(1) << 31));
        nds_store64(keys + 8 * i, (uint64_t)key);
        lowest = nds_min(lowest, key);
    }
    return lowest;
}

#ifdef __AVX2__
/* Sixteen bytes from each of two places. */
NDS_INLINE __m256i load_halves(const char *low, int64_t distance) {
    return _mm256_inserti128_si256(_mm256_castsi128_si256(_mm_loadu_si128((const __m128i *)low)),
                                   _mm_loadu_si128((const __m128i *)(low + distance)), 1);
}

/* Writes 32 bytes of each of 16 / `width` lines. */
NDS_INLINE void transpose_block(char *dst, int64_t line_step, const char *src, int64_t step,
                                int64_t width) {
    int64_t half = 16 / width * step;
    __m256i a = load_halves(src, half), b = load_halves(src + step, half);
    if (width == 8) {
        store(dst, _mm256_unpacklo_epi64(a, b));
        store(dst + line_step, _mm256_unpackhi_epi64(a, b));
        return;
    }
    __m256i c = load_halves(src + 2 * step, half), d = load_halves(src + 3 * step, half);
    __m256i low_ab = _mm256_unpacklo_epi32(a, b), low_cd = _mm256_unpacklo_epi32(c, d);
    __m256i high_ab = _mm256_unpackhi_epi32(a, b), high_cd = _mm256_unpackhi_epi32(c, d);
    store(dst, _mm256_unpacklo_epi64(low_ab, low_cd));
    store(dst + line_step, _mm256_unpackhi_epi64(low_ab, low_cd));
    store(dst + 2 * line_step, _mm256_unpacklo_epi64(high_ab, high_cd));
    store(dst + 3 * line_step, _mm256_unpackhi_epi64(high_ab, high_cd));
}
#endif

NDS_INLINE void transpose_items(nds_grid dst, nds_grid src, int64_t lines, int64_t length,
                                int64_t width) {
    int64_t first = 0;
    for (; first + SQUARE <= length; first += SQUARE) {
        char *to = dst.data + first * width;
        const char *from = src.data + first * src.step;
        for (int64_t i = 0; i < SQUARE && first + COLUMNS_AHEAD + i < length; i++) {
            nds_prefetch_item(from + (COLUMNS_AHEAD + i) * src.step, lines * width);
        }
        int64_t line = 0;
#ifdef __AVX2__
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
    if (first < length) {
        dst.data += first * width, src.data += first * src.step;
        nds_copy_grid(dst, src, lines, length - first, width);
    }
}

static void transpose(nds_grid dst, nds_grid src, int64_t lines, int64_t length, int64_t width) {
    switch (width) {
    case 1: transpose_items(dst, src, lines, length, 1); break;
    case 2: transpose_items(dst, src, lines, length, 2); break;
    case 4: transpose_items(dst, src, lines, length, 4); break;
    default: transpose_items(dst, src, lines, length, 8);
    }
}

#define KEY_LOOPS(bits)                                                                            \
    {                                                                                              \
        .width = bits / 8,                                                                         \
        .highest_key = INT##bits##_MAX,                                                            \
        .make_keys = make_keys##bits,                                                              \
        .bound = bound##bits,                                                                      \
        .sift = sift##bits,                                                                        \
        .survey = survey##bits,                                                                    \
        .count_digits = count_digits##bits,                                                        \
        .deal = deal##bits,                                                                        \
        .reverse = reverse##bits,                                                                  \
        .sort_few = sort_few##bits,                                                                \
        .best_of_columns = best_of_columns##bits,                                                  \
        .order_rows = order_rows##bits,                                                            \
    }

const struct nds_top_k_loops NDS_TIERED(nds_top_k_loops) = {KEY_LOOPS(32), KEY_LOOPS(64),
                                                            join_parts, transpose};
