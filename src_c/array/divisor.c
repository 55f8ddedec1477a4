#include "array/divisor.h"

#include "array/items.h"
#include "simd/coords.h"

NDS_INLINE void divide_wide(int64_t *values, int64_t n, nds_divisor divisor, char *remainders,
                            int64_t width) {
    for (int64_t i = 0; i < n; i++) {
        uint64_t value = (uint64_t)values[i];
        uint64_t quotient = nds_wide_quotient(value, divisor);
        values[i] = (int64_t)quotient;
        nds_store_index(remainders, i, (int64_t)(value - quotient * divisor.value), width);
    }
}

void nds_divide(int64_t *values, int64_t n, const nds_divisor *divisor, char *remainders,
                int64_t width) {
    if (divisor->narrow) {
        NDS_SIMD(coords)->divide_narrow(values, n, divisor, remainders, width);
    } else if (width == 4) {
        divide_wide(values, n, *divisor, remainders, 4);
    } else {
        divide_wide(values, n, *divisor, remainders, 8);
    }
}
