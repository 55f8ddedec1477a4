/* The arithmetic of reductions, for every kernel that reduces. Each has a state, a step that takes
 * one value, a merge of two states, and a finish.
 *
 * | Values   | State           | Step and merge        | Finish                               |
 * | floats   | a double        | +                     | `store_reals` in simd/sums.h         |
 * | integers | a uint64_t      | +, which wraps        | the low bytes                        |
 * | times    | an nds_time_sum | nds_add_times()       | nds_sum_of_times(), _mean_of_times() |
 * | extremes | an item         | nds_better_item()     | the item as it is                    |
 *
 * A weight multiplies its value as a double or as a wrapping integer. The build forbids fusing a
 * product with a sum, so `total + weight * value` has the same bits on every CPU. */
#ifndef NDS_SIMD_REDUCERS_H
#define NDS_SIMD_REDUCERS_H

#include "simd/ranking.h"

/* The bits of -0.0, which changes nothing that it is added to. */
#define NDS_NEGATIVE_ZERO INT64_MIN
#define NDS_NOT_A_TIME INT64_MIN

/* An exact sum of times, in 128 bits. It starts as zeros. `high` is NDS_NOT_A_TIME after a NaT. */
typedef struct {
    uint64_t low;
    int64_t high;
} nds_time_sum;

NDS_INLINE nds_time_sum nds_time_sum_of(int64_t time) {
    return (nds_time_sum){(uint64_t)time, time == NDS_NOT_A_TIME ? NDS_NOT_A_TIME : time >> 63};
}

NDS_INLINE nds_time_sum nds_add_times(nds_time_sum a, nds_time_sum b) {
    uint64_t low = a.low + b.low, high = (uint64_t)a.high + (uint64_t)b.high + (low < a.low);
    return (nds_time_sum){low, nds_min(a.high, b.high) == NDS_NOT_A_TIME ? NDS_NOT_A_TIME
                                                                         : (int64_t)high};
}

/* Returns false if the sum does not fit, which is NDS_OVERFLOW. */
NDS_INLINE bool nds_sum_of_times(nds_time_sum sum, int64_t *time) {
    *time = sum.high == NDS_NOT_A_TIME ? NDS_NOT_A_TIME : (int64_t)sum.low;
    return sum.high == NDS_NOT_A_TIME || (sum.high == *time >> 63 && *time != NDS_NOT_A_TIME);
}

/* Rounds towards zero, as NumPy does. `count` is below 2**48, and the mean of nothing is NaT. */
NDS_INLINE int64_t nds_mean_of_times(nds_time_sum sum, int64_t count) {
    if (count == 0 || sum.high == NDS_NOT_A_TIME) {
        return NDS_NOT_A_TIME;
    }
    bool negative = sum.high < 0;
    uint64_t low = negative ? 0 - sum.low : sum.low, mean = 0;
    uint64_t rest = negative ? ~(uint64_t)sum.high + (low == 0) : (uint64_t)sum.high;
    for (int shift = 48; shift >= 0; shift -= 16) {
        rest = rest << 16 | (low >> shift & 0xFFFF);
        mean = mean << 16 | rest / (uint64_t)count;
        rest %= (uint64_t)count;
    }
    return (int64_t)(negative ? 0 - mean : mean);
}

/* The key of a sign-extended item, for a ranking from nds_ranking_as(). */
NDS_INLINE int64_t nds_key_of_item(int64_t item, nds_ranking by) {
    return by.width == 8 ? nds_key_of64(item, by) : nds_key_of32((int32_t)item, by);
}

/* The item that beats no other, for a ranking that skips nothing and is not of bools. */
NDS_INLINE int64_t nds_worst_item(nds_ranking by) {
    int64_t highest = INT64_MAX >> (64 - 8 * by.width);
    return by.kind == NDS_KEY_FLOAT ? by.infinity | (by.flip & ~highest)
                                    : (int64_t)((uint64_t)highest - (uint64_t)by.shift) ^ by.flip;
}

/* The better of two such items, with no branch. A tie keeps the first. */
NDS_INLINE int64_t nds_better_item(int64_t first, int64_t later, nds_ranking by) {
    int64_t wins = -(int64_t)(nds_key_of_item(later, by) < nds_key_of_item(first, by));
    return first ^ ((first ^ later) & wins);
}

#endif
