/* Everything that tiers have in common. A tier defines PICKED_BYTES, includes
 * this, defines what is declared here and in masks.h, and fills its table with NDS_TIER. */
#ifndef NDS_SHARED_TIER_H
#define NDS_SHARED_TIER_H

#include "simd/shared/blend.h"
#include "simd/shared/integers.h"
#include "simd/shared/lowest.h"
#include "simd/shared/masks.h"
#include "simd/shared/narrow.h"
#include "simd/shared/strided.h"
#include "simd/shared/tally.h"

NDS_INLINE void divide_narrow_to(int64_t *values, int64_t n, nds_divisor divisor, char *remainders,
                                 int64_t width);
static void philox(uint32_t *words, uint64_t key, uint64_t first, uint32_t third, uint32_t fourth,
                   int64_t blocks);

static int64_t pick_bytes(char *out, const char *source, const nds_byte_picks *picks,
                          int64_t times);

/* How many of `times` picks can load and store PICKED_BYTES whole, because later ones follow. */
NDS_INLINE int64_t whole_picks(const nds_byte_picks *picks, int64_t times) {
    int64_t last = 0;
    while (last < times && (last * picks->step + picks->reach < PICKED_BYTES ||
                            (last + 1) * picks->count < PICKED_BYTES)) {
        last++;
    }
    return times - last;
}

static void divide_narrow(int64_t *values, int64_t n, const nds_divisor *divisor, char *remainders,
                          int64_t width) {
    if (width == 4) {
        divide_narrow_to(values, n, *divisor, remainders, 4);
    } else {
        divide_narrow_to(values, n, *divisor, remainders, 8);
    }
}

extern const struct nds_compare_loops NDS_TIERED(nds_compare_loops);
extern const struct nds_top_k_loops NDS_TIERED(nds_top_k_loops);
extern const struct nds_sample_loops NDS_TIERED(nds_sample_loops);
extern const struct nds_rows_loops NDS_TIERED(nds_rows_loops);
extern const struct nds_shuffle_loops NDS_TIERED(nds_shuffle_loops);

#define NDS_TIER(tier_name)                                                                        \
    {                                                                                              \
        .name = tier_name,                                                                         \
        .picked_bytes = PICKED_BYTES,                                                              \
        .compare = &NDS_TIERED(nds_compare_loops),                                                 \
        .top_k = &NDS_TIERED(nds_top_k_loops),                                                     \
        .sample = &NDS_TIERED(nds_sample_loops),                                                   \
        .rows = &NDS_TIERED(nds_rows_loops),                                                       \
        .shuffle = &NDS_TIERED(nds_shuffle_loops),                                                 \
        .pick_bytes = pick_bytes,                                                                  \
        .pack_strided = pack_strided,                                                              \
        .ravel_narrow = ravel_narrow,                                                              \
        .locate_narrow = locate_narrow,                                                            \
        .lowest_of_lanes = lowest_of_lanes,                                                        \
        .swap_bytes = swap_bytes,                                                                  \
        .widen = widen,                                                                            \
        .narrow = narrow,                                                                          \
        .all_below = all_below,                                                                    \
        .append_digits = append_digits,                                                            \
        .divide_narrow = divide_narrow,                                                            \
        .split_by_row = split_by_row,                                                              \
        .truth = truth,                                                                            \
        .count_true = count_true,                                                                  \
        .tally = tally,                                                                            \
        .pack = pack,                                                                              \
        .decode = decode,                                                                          \
        .compress = compress,                                                                      \
        .compress_past_cache = compress_past_cache,                                                \
        .blend = blend,                                                                            \
        .lowest_complex = lowest_complex,                                                          \
        .lowest_across = lowest_across,                                                            \
        .lowest_of_short_rows = lowest_of_short_rows,                                              \
        .rank = rank,                                                                              \
        .steps_back = steps_back,                                                                  \
        .philox = philox,                                                                          \
    }

#endif
