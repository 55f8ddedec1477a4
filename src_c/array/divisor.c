#include "array/divisor.h"

#include "array/items.h"
#include "simd/simd.h"

/* ceil(2**power / value) by long division, for a result that fits in 64 bits. */
static uint64_t wide_multiplier(uint64_t value, int power) {
    uint64_t quotient = 1 / value, remainder = 1 % value;
    for (int bit = 0; bit < power; bit++) {
        bool fits = 2 * remainder >= value;
        quotient = 2 * quotient + fits;
        remainder = 2 * remainder - (fits ? value : 0);
    }
    return quotient + (remainder != 0);
}

nds_divisor nds_divisor_for(int64_t value, int64_t bound) {
    nds_divisor divisor = {.value = (uint64_t)value,
                           .log2 = nds_ceil_log2((uint64_t)value),
                           .narrow = bound <= INT64_C(1) << 31};
    divisor.multiplier = divisor.narrow
                             ? (uint64_t)nds_ceil_div(INT64_C(1) << (31 + divisor.log2), value)
                             : wide_multiplier(divisor.value, 63 + divisor.log2);
    return divisor;
}

NDS_INLINE void divide_wide(int64_t *values, int64_t n, nds_divisor divisor, char *remainders,
                            int64_t width) {
    for (int64_t i = 0; i < n; i++) {
        uint64_t value = (uint64_t)values[i];
        uint64_t quotient = nds_multiply_high(2 * value, divisor.multiplier) >> divisor.log2;
        values[i] = (int64_t)quotient;
        nds_store_index(remainders, i, (int64_t)(value - quotient * divisor.value), width);
    }
}

void nds_divide(int64_t *values, int64_t n, const nds_divisor *divisor, char *remainders,
                int64_t width) {
    if (divisor->narrow) {
        nds_simd->divide_narrow(values, n, divisor, remainders, width);
    } else if (width == 4) {
        divide_wide(values, n, *divisor, remainders, 4);
    } else {
        divide_wide(values, n, *divisor, remainders, 8);
    }
}
