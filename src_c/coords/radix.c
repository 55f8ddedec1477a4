#include "coords/radix.h"

#include "array/walk.h"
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

void nds_radix_peel(const nds_radix *radix, int digit, int64_t *positions, int64_t n, char *out,
                    int64_t width) {
    if (digit < radix->ndim - 1) {
        nds_divide(positions, n, &radix->divisors[digit], out, width);
    } else {
        NDS_SIMD(integers)->narrow(out, positions, n, width);
    }
}
