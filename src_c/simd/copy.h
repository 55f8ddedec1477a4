/* Copies that rearrange items or their bytes. */
#ifndef NDS_SIMD_COPY_H
#define NDS_SIMD_COPY_H

#include "array/grid.h"
#include "simd/tiers/tiers.h"

enum { NDS_WIDEST_VECTOR = 64 };

/* A byte shuffle: `count` bytes are picked from the first `reach` of a source, which then moves on
 * by `step`. */
typedef struct {
    uint8_t from[NDS_WIDEST_VECTOR];
    int64_t count;
    int64_t reach;
    int64_t step;
} nds_byte_picks;

struct nds_copy_loops {
    /* The largest `count` and `reach` that `pick_bytes` takes. It is 0 in the portable tier. */
    int64_t picked_bytes;
    /* Packs the picked bytes up to `times` times, and returns how many. A tier may leave out the
     * last few, so that it never goes past the end of either array. */
    int64_t (*pick_bytes)(char *out, const char *source, const nds_byte_picks *picks,
                          int64_t times);
    /* Packs `n` items of each line, which lie 2, 3 or 4 items `apart`, as a channel of pixels does.
     * The width is 1, 2, 4 or 8. */
    void (*pack_strided)(char *out, int64_t out_step, const char *items, int64_t line_step,
                         int64_t lines, int64_t n, int64_t apart, int64_t width);
    /* Fills packed lines of `n` items, each with copies of one item. The width is 1, 2, 4 or 8. */
    void (*fill_lines)(char *out, const char *items, int64_t item_step, int64_t lines, int64_t n,
                       int64_t width);
    /* Reverses the bytes of items of `width` 1, 2, 4 or 8; `out` may be `items`. */
    void (*swap_bytes)(char *out, const char *items, int64_t n, int64_t width);
    /* nds_copy_grid() for items of up to 8 bytes, where `dst` is packed along its lines and `src`
     * across them. Returns how many items of each line it did, and leaves the last few. */
    int64_t (*transpose)(nds_grid dst, nds_grid src, int64_t lines, int64_t length, int64_t width);
    /* Writes a[0], b[0], a[1], b[1] and so on. */
    void (*interleave)(char *out, const int64_t *a, const int64_t *b, int64_t n, bool past_cache);
};

NDS_DECLARE_TOPIC(copy);

#endif
