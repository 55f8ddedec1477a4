/* The vector primitives. Each tier fills this table, and all tiers give the same results. Items are
 * contiguous but need not be aligned. */
#ifndef NDS_SIMD_H
#define NDS_SIMD_H

#include "array/divisor.h"
#include "ndsift.h"
#include "simd/ranking.h"

/* The longest item that `compress` takes, and the granularity of `philox` in blocks. */
enum { NDS_COMPRESS_WIDEST = 32, NDS_PHILOX_GROUP = 32 };

/* The most items in a line of `lowest_across`, and the most lines: their count fits in an int8. */
enum { NDS_ACROSS_LENGTH = 1024, NDS_ACROSS_LINES = 127, NDS_COMPLEX_LENGTH = 256 };

enum { NDS_RANK_WORDS = 129, NDS_LONGEST_COUNT = 16384, NDS_WIDEST_VECTOR = 64 };

/* The most bytes in a lane of `lowest_of_lanes`: up to 127 groups of four vectors. */
enum { NDS_LONGEST_LANE = 126 * 64 };

/* `count` bytes, picked from the first `reach` of a source that then moves on by `step`. */
typedef struct {
    uint8_t from[NDS_WIDEST_VECTOR];
    int64_t count;
    int64_t reach;
    int64_t step;
} nds_byte_picks;

/* A position adds its quotient by `divisor`, times `step`, to its offset. */
typedef struct {
    nds_divisor divisor;
    int64_t step;
} nds_carry;

/* One coordinate of many indices, as int64s that should be in [0, base). */
typedef struct {
    const char *values;
    int64_t base;
} nds_coordinate;

typedef struct {
    const char *name;
    int64_t picked_bytes; /* the most that `pick_bytes` can reach or pick at once */

    /* The families with loops of their own, in simd/loops. */
    const struct nds_compare_loops *compare;
    const struct nds_top_k_loops *top_k;
    const struct nds_sample_loops *sample;
    const struct nds_rows_loops *rows;
    const struct nds_shuffle_loops *shuffle;

    /* Packs the picked bytes up to `times` times, and returns how many. A tier may leave out the
     * last few, so that it never goes past the end of either array. */
    int64_t (*pick_bytes)(char *out, const char *source, const nds_byte_picks *picks,
                          int64_t times);

    /* Packs `n` items of each line, which lie 2, 3 or 4 items `apart`. The width is 1, 2, 4 or 8.
     */
    void (*pack_strided)(char *out, int64_t out_step, const char *items, int64_t line_step,
                         int64_t lines, int64_t n, int64_t apart, int64_t width);

    /* Reverses the bytes of items of `width` 1, 2, 4 or 8; `out` may be `items`. */
    void (*swap_bytes)(char *out, const char *items, int64_t n, int64_t width);
    /* Converts integers to int64, and back to `width` 4 or 8. */
    void (*widen)(int64_t *out, const char *items, int64_t n, bool is_signed, int64_t width);
    void (*narrow)(char *out, const int64_t *values, int64_t n, int64_t width);
    /* Whether every value is in [0, bound). */
    bool (*all_below)(const int64_t *values, int64_t n, int64_t bound);
    /* Replaces positions by themselves times `step`, plus their `count` carries. The divisors are
     * narrow, and all steps fit in an int32. Returns how many it did, and leaves the rest. */
    int64_t (*locate_narrow)(int64_t *positions, int64_t n, int64_t step, const nds_carry *carries,
                             int count);
    /* Writes the int64 indices [first, end) from `count` digits, the slowest first. The last base,
     * and the product of the others, fit in a uint32. Returns where it stopped: near the end, or
     * before a digit that is out of range. */
    int64_t (*ravel_narrow)(char *out, const nds_coordinate *digits, int count, int64_t first,
                            int64_t end);
    /* totals = totals * base + digits, for int64 digits. Returns whether all are in [0, base).
     * Fetches the next `n` digits meanwhile. */
    bool (*append_digits)(int64_t *totals, const char *digits, int64_t n, int64_t base);
    /* nds_divide() for a narrow divisor. */
    void (*divide_narrow)(int64_t *values, int64_t n, const nds_divisor *divisor, char *remainders,
                          int64_t width);

    /* Finds the row of each of the ascending items, and where in it the item stands. All three
     * arrays need NDS_BATCH_SLACK to spare. */
    void (*split_by_row)(int64_t *row_numbers, int64_t *within, int64_t *items, int64_t n,
                         nds_rows rows);

    /* Sets each flag to 1 if its item has any of `bits` set, else to 0. An item of `width` 16 is
     * two halves. `count_true` adds up NDS_LONGEST_COUNT flags at most, and `tally` those of
     * each column of up to 255 lines. */
    void (*truth)(uint8_t *flags, const char *items, int64_t n, uint64_t bits, int64_t width);
    int64_t (*count_true)(const char *items, int64_t n, uint64_t bits, int64_t width);
    void (*tally)(int64_t *counts, const char *items, int64_t n, int64_t lines, int64_t line_step,
                  uint64_t bits, int64_t width);
    /* One bit per byte, set if it is nonzero, padded with zeros to a word. Returns their count. */
    int64_t (*pack)(uint64_t *words, const uint8_t *flags, int64_t n);
    /* Writes `base` + the position of `n` set bits, after passing over `skip` of them. May write
     * NDS_BATCH_SLACK more. `per_mille` is the share of bits that are set, which picks the method.
     */
    void (*decode)(int64_t *out, const uint64_t *words, int64_t skip, int64_t n, int64_t base,
                   int64_t per_mille);
    /* For ascending positions within NDS_RANK_WORDS words that start at bit `base`, writes `before`
     * plus the set bits below each. Reads no word past that of the last position. */
    void (*rank)(int64_t *out, const int64_t *positions, int64_t n, const uint64_t *words,
                 int64_t base, int64_t before);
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

    /* For each of `n` columns, the lowest key and the first line that has it. */
    void (*lowest_across)(int64_t *keys, int64_t *lines_found, const char *items, int64_t n,
                          int64_t lines, int64_t line_step, const nds_ranking *by);
    /* The same for up to NDS_COMPLEX_LENGTH columns of complex numbers, whose parts `by` ranks. One
     * with a NaN in either part has the keys (nan_key, 0). This and the next compare floats, so
     * they need the default floating-point mode. */
    void (*lowest_complex)(int64_t *reals, int64_t *imaginaries, int64_t *lines_found,
                           const char *items, int64_t n, int64_t lines, int64_t line_step,
                           const nds_ranking *by);
    /* As `lowest_across`, along each of `lanes` lanes of n >= 1 items. */
    void (*lowest_of_lanes)(int64_t *keys, int64_t *positions, const char *items, int64_t n,
                            int64_t lanes, int64_t lane_step, const nds_ranking *by);
    /* The same, in any mode, for rows between `offsets`, where `items` starts at offsets[0]. An
     * empty row gets the position INT64_MAX. A row that is too long, or too near the end, is left
     * to the caller as -1. */
    void (*lowest_of_short_rows)(int64_t *keys, int64_t *positions, const char *items,
                                 const int64_t *offsets, int64_t count, const nds_ranking *by);

    /* Scales each word to a draw below its bound, and writes how far that is from the highest.
     * Returns false if some word may have to be drawn again. */
    bool (*steps_back)(uint32_t *steps, const uint32_t *words, const uint32_t *bounds, int64_t n);
    /* Philox4x32-10 of the counters (first + i, third, fourth), for i below `blocks`. May go on to
     * the next multiple of NDS_PHILOX_GROUP. */
    void (*philox)(uint32_t *words, uint64_t key, uint64_t first, uint32_t third, uint32_t fourth,
                   int64_t blocks);
} nds_simd_table;

extern const nds_simd_table *nds_simd;

/* In a file that is compiled for a tier: `name`, with that tier's suffix. */
#define NDS_TIERED(name) NDS_SUFFIXED(name, NDS_TIER_NAME)
#define NDS_SUFFIXED(name, tier) NDS_JOINED(name, tier)
#define NDS_JOINED(name, tier) name##_##tier

/* The tiers that can run here, slowest first; NULL past the last. */
const char *nds_simd_available(int index);
/* For tests: switches the tier, if it can run here. No kernel may be running. */
bool nds_use_simd(const char *name);

#endif
