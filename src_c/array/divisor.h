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

/* For dividends below `bound`, where 1 <= value <= bound. */
nds_divisor nds_divisor_for(int64_t value, int64_t bound);

/* Replaces `values` by their quotients, and writes the remainders as integers of `width` 4 or 8. */
void nds_divide(int64_t *values, int64_t n, const nds_divisor *divisor, char *remainders,
                int64_t width);

#endif
