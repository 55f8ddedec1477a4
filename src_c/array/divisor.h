/* Exact division of many values by one, as a multiply and a shift (Granlund and Montgomery, 1994).
 * With l = ceil(log2 d) and m = ceil(2**(N + l) / d), x / d is (x * m) >> (N + l) for all
 * x < 2**N, and m fits in N + 1 bits. N is 31 where the values allow it, and otherwise 63. */
#ifndef NDS_DIVISOR_H
#define NDS_DIVISOR_H

#include "runtime/compiler.h"

typedef struct {
    uint64_t value;
    uint64_t multiplier;
    int log2;
    bool narrow; /* N is 31 */
} nds_divisor;

/* ceil(2**power / value) by long division, for a result that fits in 64 bits. */
NDS_INLINE uint64_t nds_wide_multiplier(uint64_t value, int power) {
    uint64_t quotient = 1 / value, remainder = 1 % value;
    for (int bit = 0; bit < power; bit++) {
        bool fits = 2 * remainder >= value;
        quotient = 2 * quotient + fits;
        remainder = 2 * remainder - (fits ? value : 0);
    }
    return quotient + (remainder != 0);
}

/* For dividends below `bound`, where 1 <= value <= bound. */
NDS_INLINE nds_divisor nds_divisor_for(int64_t value, int64_t bound) {
    nds_divisor divisor = {(uint64_t)value, 0, nds_ceil_log2((uint64_t)value),
                           bound <= INT64_C(1) << 31};
    divisor.multiplier = divisor.narrow
                             ? (uint64_t)nds_ceil_div(INT64_C(1) << (31 + divisor.log2), value)
                             : nds_wide_multiplier(divisor.value, 63 + divisor.log2);
    return divisor;
}

NDS_INLINE uint64_t nds_narrow_quotient(uint64_t value, nds_divisor by) {
    return (uint64_t)(uint32_t)value * (uint32_t)by.multiplier >> (31 + by.log2);
}

NDS_INLINE uint64_t nds_wide_quotient(uint64_t value, nds_divisor by) {
    return nds_multiply_high(2 * value, by.multiplier) >> by.log2;
}

#endif
