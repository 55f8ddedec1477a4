/* A shape as the digits of a flat index. */
#ifndef NDS_RADIX_H
#define NDS_RADIX_H

#include "array/divisor.h"
#include "ndsift.h"

/* Digit 0 varies fastest. */
typedef struct {
    int ndim;
    int64_t size;
    int axes[NDS_MAX_DIMS];
    nds_divisor divisors[NDS_MAX_DIMS];
} nds_radix;

void nds_radix_init(nds_radix *radix, int ndim, const int64_t *shape, bool fortran_order);

/* Moves one digit out of `positions` into `out`, as integers of `width` 4 or 8. Call it for each
 * digit in turn. */
void nds_radix_peel(const nds_radix *radix, int digit, int64_t *positions, int64_t n, char *out,
                    int64_t width);

#endif
