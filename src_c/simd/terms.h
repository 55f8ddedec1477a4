/* From values to the words that the indexed writer's steps take, and from its slots to results. */
#ifndef NDS_SIMD_TERMS_H
#define NDS_SIMD_TERMS_H

#include "simd/reducers.h"
#include "simd/tiers/tiers.h"

/* What the slot of a search holds until it gets a value. No position is this large. */
#define NDS_UNSET INT64_MAX
#define NDS_TAGGED_POSITIONS (INT64_C(1) << 51)

/* How an item's key and its position make a rank, of which the lowest wins. */
typedef enum {
    NDS_RANK_PACKED, /* key << 32 | position */
    NDS_RANK_PAIR,   /* a word for each */
    /* One word for a double. Only zero and NaN, whose keys stand for several items, keep their
     * position. It takes the place of keys that no double has. */
    NDS_RANK_TAGGED,
    /* The key alone, for an integer of 8 bytes. The highest key looks like NDS_UNSET. */
    NDS_RANK_KEY,
} nds_rank_layout;

/* Where `positions` is NULL, they count up from `first`. `out` may be the words that are read. */
struct nds_terms_loops {
    /* Clears the flag of each item that is NaN or NaT, in either part. */
    void (*unflag_nans)(uint8_t *flags, const char *items, int64_t n, nds_kind kind, int64_t width);
    /* Multiplies the one or two `parts` of each value by its weight: as doubles, or as integers. */
    void (*multiply)(int64_t *out, const char *values, const char *weights, int64_t n,
                     int64_t parts, bool as_reals);
    /* Writes an nds_time_sum for each. */
    void (*widen_times)(int64_t *out, const char *times, int64_t n);
    /* Returns whether some rank is NDS_UNSET. */
    bool (*rank)(int64_t *out, const char *items, int64_t n, const nds_ranking *by,
                 const int64_t *positions, int64_t first, nds_rank_layout layout);
    /* Writes the positions, or their negatives. NDS_UNSET stays as it is. */
    void (*copy_positions)(int64_t *out, const int64_t *positions, int64_t n, bool negated);
    /* Writes `filler` for the one or two `parts` of each value whose flag is clear. */
    void (*replace_skipped)(int64_t *out, const char *words, const uint8_t *flags, int64_t n,
                            int64_t parts, int64_t filler);
    /* Writes each of `n` words so many times. */
    void (*repeat)(int64_t *out, const char *words, int64_t n, int64_t times);

    /* The inverse of `rank`. A position that was not kept is some other number. */
    void (*split_ranks)(int64_t *keys, int64_t *positions, const int64_t *ranks, int64_t n,
                        nds_rank_layout layout);
    /* Returns whether some key stands for more than one item, as those of zero and NaN do. */
    bool (*unrank)(char *items, const int64_t *keys, int64_t n, const nds_ranking *by);
    /* Divides the one or two `parts` of each total by its divisor. All are doubles. */
    void (*divide)(int64_t *out, const int64_t *totals, const int64_t *divisors, int64_t n,
                   int64_t parts);
    /* Sets each flag to whether its word is `wanted`. */
    void (*flag_equal)(uint8_t *flags, const int64_t *words, int64_t n, int64_t wanted);
    /* Replaces each flagged item, of up to 16 bytes, by the one at `fill`. */
    void (*fill_flagged)(char *items, const uint8_t *flags, int64_t n, const char *fill,
                         int64_t width);
};

NDS_DECLARE_TOPIC(terms);

#endif
