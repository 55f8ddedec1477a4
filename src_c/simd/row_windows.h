/* The end of a row is read as a window: a fixed number of items, of which those beyond the row are
 * masked. So no branch depends on the row's length. */
#ifndef NDS_SIMD_ROW_WINDOWS_H
#define NDS_SIMD_ROW_WINDOWS_H

#include "array/items.h"

enum { WIDEST_WINDOW = 32, WINDOWS_AHEAD_BYTES = 4096 };

/* The longest row that is likely. If the first and the last have the mean length, all seem to. */
NDS_INLINE int64_t likely_window(const int64_t *offsets, int64_t count) {
    int64_t items = offsets[count] - offsets[0], first = count ? offsets[1] - offsets[0] : 0;
    if (count > 2 && items == first * count && offsets[count] - offsets[count - 1] == first) {
        return first;
    }
    return items <= 3 * count ? 8 : items <= 9 * count ? 16 : WIDEST_WINDOW;
}

/* Calls `body` with a window that holds nearly every row, if their lengths are alike. */
#define BY_WINDOW(offsets, count, body, ...)                                                       \
    if (likely_window(offsets, count) <= 8) {                                                      \
        body(__VA_ARGS__, 8);                                                                      \
    } else if (likely_window(offsets, count) <= 16) {                                              \
        body(__VA_ARGS__, 16);                                                                     \
    } else {                                                                                       \
        body(__VA_ARGS__, WIDEST_WINDOW);                                                          \
    }

/* A window that is all ones in its first `bytes`, and zeros after them. */
NDS_INLINE const char *mask_of(int64_t bytes) {
#define ONES_16 -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1
    static const int64_t ones_then_zeros[2 * WIDEST_WINDOW] = {ONES_16, ONES_16};
#undef ONES_16
    return (const char *)(ones_then_zeros + WIDEST_WINDOW) - bytes;
}

/* Returns the last `n` items of a row. If fewer than a window of items are `left` in the array,
 * they are copied to `spare`. */
NDS_INLINE const char *last_window(const char *items, int64_t n, int64_t left, int64_t window,
                                   int64_t width, char *spare) {
    nds_prefetch_span(items, WINDOWS_AHEAD_BYTES, window * width);
    return NDS_UNLIKELY(left < window) ? memcpy(spare, items, (size_t)(n * width)) : items;
}

#endif
