#include "coords/radix.h"

#include "array/items.h"
#include "array/walk.h"
#include "simd/coords.h"
#include "simd/integers.h"

void nds_radix_init(nds_radix *radix, int ndim, const int64_t *shape, bool fortran_order) {
    radix->ndim = ndim;
    radix->size = nds_shape_size(ndim, shape);
    int64_t bound = radix->size;
    for (int digit = 0; digit < ndim; digit++) {
        int axis = radix->axes[digit] = fortran_order ? digit : ndim - 1 - digit;
        if (bound > 0 && digit < ndim - 1) {
            radix->divisors[digit] = nds_divisor_for(shape[axis], bound);
            bound /= shape[axis];
        }
    }
}

NDS_INLINE void divide_wide(int64_t *values, int64_t n, nds_divisor divisor, char *remainders,
                            int64_t width) {
    for (int64_t i = 0; i < n; i++) {
        uint64_t value = (uint64_t)values[i];
        uint64_t quotient = nds_wide_quotient(value, divisor);
        values[i] = (int64_t)quotient;
        nds_store_index(remainders, i, (int64_t)(value - quotient * divisor.value), width);
    }
}

void nds_radix_peel(const nds_radix *radix, int digit, int64_t *positions, int64_t n, char *out,
                    int64_t width) {
    const nds_divisor *divisor = &radix->divisors[digit];
    if (digit == radix->ndim - 1) {
        NDS_SIMD(integers)->narrow(out, positions, n, width);
    } else if (divisor->narrow) {
        NDS_SIMD(coords)->divide_narrow(positions, n, divisor, out, width);
    } else if (width == 4) {
        divide_wide(positions, n, *divisor, out, 4);
    } else {
        divide_wide(positions, n, *divisor, out, 8);
    }
}
