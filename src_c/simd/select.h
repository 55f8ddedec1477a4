/* Selecting items by a mask. The loops that store past the cache use non-temporal stores where the
 * tier has them, which saves reading the lines that they replace. */
#ifndef NDS_SIMD_SELECT_H
#define NDS_SIMD_SELECT_H

#include "simd/tiers/tiers.h"

/* The longest item that `compress` takes. */
enum { NDS_COMPRESS_WIDEST = 32 };

struct nds_select_loops {
    /* Copies the items of the first `count` set bits, which must end on a word's last set bit.
     * Reads nothing past the last of them, and writes exactly `count`. */
    void (*compress)(char *out, const char *items, const uint64_t *words, int64_t count,
                     int64_t width);
    /* The same, for part of a result that nds_outgrows_cache(). */
    void (*compress_past_cache)(char *out, const char *items, const uint64_t *words, int64_t count,
                                int64_t width);

    /* Takes each item from `x` if its flag is nonzero, else from `y`; `out` may be either. The
     * width is 1, 2, 4 or 8. */
    void (*blend)(char *out, const uint8_t *flags, const char *x, const char *y, int64_t n,
                  int64_t width);
    /* The same, for part of a result that nds_outgrows_cache(). */
    void (*blend_past_cache)(char *out, const uint8_t *flags, const char *x, const char *y,
                             int64_t n, int64_t width);
    /* A thread calls this after that, before another may read what it wrote. */
    void (*end_past_cache)(void);
};

NDS_DECLARE_TOPIC(select);

#endif
