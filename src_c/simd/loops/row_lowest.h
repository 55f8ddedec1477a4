/* The lowest key of each row, in AVX2. Part of rows.c. */
#include "simd/loops/row_windows.h"

NDS_INLINE __m256i spread(int64_t value, int64_t width) {
    return width == 4 ? _mm256_set1_epi32((int32_t)value) : _mm256_set1_epi64x(value);
}

NDS_INLINE __m256i above(__m256i a, __m256i b, int64_t width) {
    return width == 4 ? _mm256_cmpgt_epi32(a, b) : _mm256_cmpgt_epi64(a, b);
}

NDS_INLINE __m256i lower(__m256i a, __m256i b, int64_t width) {
    return width == 4 ? _mm256_min_epi32(a, b) : _mm256_blendv_epi8(a, b, above(a, b, 8));
}

typedef struct {
    __m256i flip, shift, infinity, nan_key, highest;
} vector_ranking;

NDS_INLINE __m256i keys_of(__m256i items, const vector_ranking *by, bool floats, int64_t width) {
    __m256i flipped = _mm256_xor_si256(items, by->flip);
    if (!floats) {
        return width == 4 ? flipped : _mm256_add_epi64(flipped, by->shift); /* only times shift */
    }
    __m256i magnitude = _mm256_and_si256(items, by->highest);
    __m256i sign = above(_mm256_setzero_si256(), flipped, 8);
    __m256i keys = width == 4 ? _mm256_sign_epi32(magnitude, flipped)
                              : _mm256_sub_epi64(_mm256_xor_si256(magnitude, sign), sign);
    /* sign_epi32 gives 0 where `flipped` is 0, but those items are zeros or NaN. */
    return _mm256_blendv_epi8(keys, by->nan_key, above(magnitude, by->infinity, width));
}

/* Returns the first position of the window's lowest key. */
NDS_INLINE int64_t lowest_of_window(int64_t *key, const char *items, const char *mask,
                                    const vector_ranking *by, bool floats, int64_t width,
                                    int64_t window) {
    const int vectors = (int)(window * width / 32);
    __m256i keys[WIDEST_WINDOW / 4], low = by->highest;
    for (int v = 0; v < vectors; v++) {
        keys[v] = keys_of(_mm256_loadu_si256((const void *)(items + 32 * v)), by, floats, width);
        if (mask) {
            keys[v] = _mm256_blendv_epi8(by->highest, keys[v],
                                         _mm256_loadu_si256((const void *)(mask + 32 * v)));
        }
        low = v == 0 ? keys[v] : lower(low, keys[v], width);
    }
    low = lower(low, _mm256_permute2x128_si256(low, low, 1), width);
    low = lower(low, _mm256_shuffle_epi32(low, 0x4E), width);
    low = width == 4 ? lower(low, _mm256_shuffle_epi32(low, 0xB1), 4) : low;
    uint32_t found = 0;
    for (int v = 0; v < vectors; v++) {
        int bits = width == 4
                       ? _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(keys[v], low)))
                       : _mm256_movemask_pd(_mm256_castsi256_pd(_mm256_cmpeq_epi64(keys[v], low)));
        found |= (uint32_t)bits << v * (32 / width);
    }
    __m128i half = _mm256_castsi256_si128(low);
    *key = width == 4 ? _mm_cvtsi128_si32(half) : _mm_cvtsi128_si64(half);
    return _tzcnt_u32(found);
}

NDS_INLINE void lowest_of_rows_by(int64_t *keys, int64_t *positions, const char *items,
                                  const int64_t *offsets, int64_t count, const nds_ranking *ranking,
                                  bool floats, int64_t width, int64_t window) {
    const vector_ranking by = {spread(ranking->flip, width), spread(ranking->shift, width),
                               spread(ranking->infinity, width), spread(ranking->nan_key, width),
                               spread(INT64_MAX >> (64 - 8 * width), width)};
    const int64_t base = offsets[0], last = offsets[count];
    char spare[WIDEST_WINDOW * 8] = {0};
    for (int64_t row = 0; row < count; row++) {
        int64_t start = offsets[row], n = offsets[row + 1] - start;
        /* Whole windows are searched from the back, so that an earlier one wins a tie. */
        int64_t done = NDS_UNLIKELY(n > window) ? (n - 1) / window * window : 0, best;
        const char *at = items + (start - base) * width;
        const char *tail =
            last_window(at + done * width, n - done, last - start - done, window, width, spare);
        int64_t position = done + lowest_of_window(&best, tail, mask_of((n - done) * width), &by,
                                                   floats, width, window);
        while (NDS_UNLIKELY(done > 0)) {
            done -= window;
            nds_prefetch_span(at + done * width, BYTES_AHEAD, window * width);
            int64_t key,
                found = lowest_of_window(&key, at + done * width, NULL, &by, floats, width, window);
            position += (done + found - position) & -(int64_t)(key <= best);
            best = nds_min(key, best);
        }
        keys[row] = best;
        positions[row] = position | (-(int64_t)(n == 0) & INT64_MAX);
    }
}

static void lowest_of_rows(int64_t *keys, int64_t *positions, const char *items,
                           const int64_t *offsets, int64_t count, const nds_ranking *by) {
#define SEARCH(floats, width)                                                                      \
    BY_WINDOW(offsets, count, lowest_of_rows_by, keys, positions, items, offsets, count, by,       \
              floats, width)
    switch (by->width + (by->kind == NDS_KEY_FLOAT)) {
    case 4: SEARCH(false, 4) break;
    case 5: SEARCH(true, 4) break;
    case 8: SEARCH(false, 8) break;
    default: SEARCH(true, 8)
    }
#undef SEARCH
}
