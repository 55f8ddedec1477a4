/* Loading, copying and swapping items of any width and alignment. */
#ifndef NDS_ITEMS_H
#define NDS_ITEMS_H

#include <string.h>

#include "runtime/compiler.h"

/* Calls an NDS_INLINE `body` with `width` as its last argument, a constant for common widths. */
#define NDS_BY_WIDTH(width, body, ...)                                                             \
    switch (width) {                                                                               \
    case 1: body(__VA_ARGS__, 1); break;                                                           \
    case 2: body(__VA_ARGS__, 2); break;                                                           \
    case 4: body(__VA_ARGS__, 4); break;                                                           \
    case 8: body(__VA_ARGS__, 8); break;                                                           \
    case 16: body(__VA_ARGS__, 16); break;                                                         \
    default: body(__VA_ARGS__, width);                                                             \
    }

#define NDS_DEFINE_ACCESS(bits)                                                                    \
    NDS_INLINE uint##bits##_t nds_load##bits(const char *item) {                                   \
        uint##bits##_t value;                                                                      \
        memcpy(&value, item, sizeof value);                                                        \
        return value;                                                                              \
    }                                                                                              \
    NDS_INLINE void nds_store##bits(char *item, uint##bits##_t value) {                            \
        memcpy(item, &value, sizeof value);                                                        \
    }
NDS_DEFINE_ACCESS(8)
NDS_DEFINE_ACCESS(16)
NDS_DEFINE_ACCESS(32)
NDS_DEFINE_ACCESS(64)

/* Indices that ndsift writes are 4 or 8 bytes wide. */
NDS_INLINE int64_t nds_load_index(const char *indices, int64_t i, int64_t width) {
    return width == 4 ? (int32_t)nds_load32(indices + 4 * i) : (int64_t)nds_load64(indices + 8 * i);
}

NDS_INLINE void nds_store_index(char *indices, int64_t i, int64_t value, int64_t width) {
    if (width == 4) {
        nds_store32(indices + 4 * i, (uint32_t)value);
    } else {
        nds_store64(indices + 8 * i, (uint64_t)value);
    }
}

/* Copies `piece` to 2 * `piece` bytes as a head and a tail that may overlap. */
NDS_INLINE void nds_copy_ends(char *dst, const char *src, int64_t width, int64_t piece) {
    if (piece <= 16) {
        char head[16], tail[16];
        memcpy(head, src, (size_t)piece);
        memcpy(tail, src + width - piece, (size_t)piece);
        memcpy(dst, head, (size_t)piece);
        memcpy(dst + width - piece, tail, (size_t)piece);
    } else {
        memcpy(dst, src, (size_t)piece);
        memcpy(dst + width - piece, src + width - piece, (size_t)piece);
    }
}

/* For a short item these branches, which always go the same way, beat a call to memcpy. Up to 32
 * bytes, `dst` may be `src`. */
NDS_INLINE void nds_copy_item(char *dst, const char *src, int64_t width) {
    if (width < 16) {
        if (width >= 8) {
            nds_copy_ends(dst, src, width, 8);
        } else if (width >= 4) {
            nds_copy_ends(dst, src, width, 4);
        } else if (width >= 2) {
            nds_copy_ends(dst, src, width, 2);
        } else if (width == 1) {
            *dst = *src;
        }
    } else if (width <= 32) {
        nds_copy_ends(dst, src, width, 16);
    } else if (width <= 64) {
        nds_copy_ends(dst, src, width, 32);
    } else if (width <= 128) {
        nds_copy_ends(dst, src, width, 64);
    } else {
        memcpy(dst, src, (size_t)width);
    }
}

/* Swaps `piece` to 2 * `piece` bytes as a head and a tail that may overlap. It loads everything
 * first, and has written all of `a` before it starts on `b`. */
NDS_INLINE void nds_swap_ends(char *a, char *b, int64_t width, int64_t piece) {
    char a_head[16], a_tail[16], b_head[16], b_tail[16];
    size_t bytes = (size_t)piece;
    int64_t tail = width - piece;
    memcpy(a_head, a, bytes);
    memcpy(b_head, b, bytes);
    memcpy(a_tail, a + tail, bytes);
    memcpy(b_tail, b + tail, bytes);
    memcpy(a, b_head, bytes);
    memcpy(a + tail, b_tail, bytes);
    memcpy(b, a_head, bytes);
    memcpy(b + tail, a_tail, bytes);
}

/* The same for 32 to 64 bytes, in four pieces so that each fits a register. */
NDS_INLINE void nds_swap_quarters(char *a, char *b, int64_t width) {
    const int64_t offsets[4] = {0, 16, width - 32, width - 16};
    char of_a[4][16], of_b[4][16];
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) {
        memcpy(of_a[k], a + offsets[k], 16);
        memcpy(of_b[k], b + offsets[k], 16);
    }
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) {
        memcpy(a + offsets[k], of_b[k], 16);
    }
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) {
        memcpy(b + offsets[k], of_a[k], 16);
    }
}

/* Up to this width, one of two items is whole in memory at every moment of their swap. Wider items
 * are swapped in pieces. */
enum { NDS_WHOLE_SWAP = 64 };

/* `a` and `b` may be the same item. */
NDS_INLINE void nds_swap_items(char *a, char *b, int64_t width) {
    if (width > 32) {
#pragma GCC unroll 4
        for (; width > NDS_WHOLE_SWAP; a += 16, b += 16, width -= 16) {
            nds_swap_ends(a, b, 16, 16);
        }
        nds_swap_quarters(a, b, width);
    } else if (width >= 16) {
        nds_swap_ends(a, b, width, 16);
    } else if (width >= 8) {
        nds_swap_ends(a, b, width, 8);
    } else if (width >= 4) {
        nds_swap_ends(a, b, width, 4);
    } else if (width >= 2) {
        nds_swap_ends(a, b, width, 2);
    } else if (width == 1) {
        nds_swap_ends(a, b, 1, 1);
    }
}

/* How many bytes ahead to fetch, in a loop that reads straight through memory. */
enum { NDS_STREAM_AHEAD = 2048 };

/* Fetches `bytes` from `distance` past `data`, where there need be no memory at all. */
NDS_INLINE void nds_prefetch_span(const char *data, int64_t distance, int64_t bytes) {
    for (int64_t offset = distance; offset < distance + bytes; offset += NDS_CACHE_LINE) {
        NDS_PREFETCH((const char *)((uintptr_t)data + (uintptr_t)offset));
    }
}

/* Whether to prefetch items that lie at random within `span` bytes. A tight loop over narrow items
 * overlaps enough misses by itself, until they go beyond the second level of cache. */
NDS_INLINE bool nds_needs_prefetch(int64_t span, int64_t width) {
    return span > (width <= 16 ? 2 << 20 : 256 << 10);
}

/* How many such items ahead to prefetch. A recent core can wait for over a hundred cache lines at
 * once, and only that many hide the latency of memory. */
NDS_INLINE int64_t nds_items_ahead(int64_t width) {
    return width <= 16 ? 128 : width <= 64 ? 64 : width <= 256 ? 32 : 16;
}

/* Fetches the start of an item; the hardware follows on through a longer one. */
NDS_INLINE void nds_prefetch_item(const char *item, int64_t width) {
    NDS_PREFETCH(item);
    if (width > 16) {
        int64_t last = nds_min(width, 8 * NDS_CACHE_LINE) - 1;
        for (int64_t offset = NDS_CACHE_LINE; offset < last; offset += NDS_CACHE_LINE) {
            NDS_PREFETCH(item + offset);
        }
        NDS_PREFETCH(item + last);
    } else if (width & (width - 1)) {
        NDS_PREFETCH(item + width - 1); /* such items often cross into another line */
    }
}

#endif
