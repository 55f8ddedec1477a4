/* A ranking turns each item into a key: a signed integer that is lower for a better item. So one
 * set of loops finds minima, maxima and the best k, for all types and both treatments of NaN. */
#ifndef NDS_RANKING_H
#define NDS_RANKING_H

#include "ndsift.h"
#include "runtime/compiler.h"

typedef enum {
    NDS_KEY_INTEGER, /* (item ^ flip) + shift */
    NDS_KEY_BOOL,    /* (item != 0) ^ flip */
    NDS_KEY_FLOAT,   /* the magnitude, negated if item ^ flip has the sign bit; or `nan_key` */
} nds_key_kind;

typedef struct {
    nds_key_kind kind;
    int64_t width;
    int64_t flip;     /* reverses the order for maxima, and orders unsigned items as signed */
    int64_t shift;    /* an addend, not a bit shift; it moves NaT to the wanted end */
    int64_t infinity; /* the largest magnitude that is not NaN */
    int64_t nan_key;
    int64_t unbeatable;  /* the lowest key there can be */
    int64_t skipped_key; /* with `skips`, the key of what may not be chosen */
    bool skips;
} nds_ranking;

NDS_INLINE nds_ranking nds_ranking_for(nds_kind kind, int64_t width, unsigned options) {
    bool maximum = options & NDS_MAXIMUM, skip = options & NDS_SKIP_NAN;
    int64_t highest = INT64_MAX >> (64 - 8 * width), lowest = ~highest;
    nds_ranking by = {NDS_KEY_INTEGER, width, maximum ? -1 : 0, 0, 0, 0, lowest, highest, false};
    if (kind == NDS_BOOL) {
        by.kind = NDS_KEY_BOOL;
        by.flip = maximum;
        by.unbeatable = 0;
    } else if (kind == NDS_UINT) {
        by.flip ^= lowest;
    } else if (kind == NDS_TIME) {
        /* NaT has the lowest key, or flipped the highest. A shift wraps it to the other end. */
        by.shift = maximum == skip ? 0 : maximum ? 1 : -1;
        by.skips = skip;
    } else if (kind != NDS_INT) {
        int fraction_bits = kind == NDS_BFLOAT ? 7 : width == 2 ? 10 : width == 4 ? 23 : 52;
        by.kind = NDS_KEY_FLOAT;
        by.infinity = highest >> fraction_bits << fraction_bits;
        by.nan_key = skip ? highest : lowest;
        by.skips = skip;
    }
    return by;
}

/* The same ranking, with a kind and a width that the compiler knows. */
NDS_INLINE nds_ranking nds_ranking_as(nds_ranking by, nds_key_kind kind, int64_t width) {
    by.kind = kind;
    by.width = width;
    return by;
}

/* nds_key_of8() to nds_key_of64() turn an item's bits into its key. An item that is narrower than
 * its key must be sign-extended. They have no branch on the item, so loops over them vectorise. */
#define NDS_DEFINE_KEY_OF(bits, key, unsigned_key)                                                 \
    NDS_INLINE key nds_key_of##bits(key item, nds_ranking by) {                                    \
        key flipped = (key)((by.kind == NDS_KEY_BOOL ? item != 0 : item) ^ (key)by.flip);          \
        if (by.kind != NDS_KEY_FLOAT) {                                                            \
            return by.width == 8 ? (key)((unsigned_key)flipped + (unsigned_key)by.shift)           \
                                 : flipped;                                                        \
        }                                                                                          \
        key magnitude = (key)(item & (key)(INT64_MAX >> (64 - 8 * by.width)));                     \
        key sign = (key)(flipped >> (bits - 1)), number = (key)((magnitude ^ sign) - sign);        \
        return magnitude > (key)by.infinity ? (key)by.nan_key : number;                            \
    }
NDS_DEFINE_KEY_OF(8, int8_t, uint8_t)
NDS_DEFINE_KEY_OF(16, int16_t, uint16_t)
NDS_DEFINE_KEY_OF(32, int32_t, uint32_t)
NDS_DEFINE_KEY_OF(64, int64_t, uint64_t)

#endif
