/* The arithmetic between flat positions, coordinates and offsets in memory. "Narrow" means that the
 * factors of every product fit in 32 bits, which vectors multiply quickly. */
#ifndef NDS_SIMD_COORDS_H
#define NDS_SIMD_COORDS_H

#include "array/divisor.h"
#include "simd/tiers/tiers.h"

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

struct nds_coords_loops {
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
     * Prefetches the next `n` digits meanwhile. */
    bool (*append_digits)(int64_t *totals, const char *digits, int64_t n, int64_t base);
    /* Replaces `values` by their quotients by a narrow divisor, and writes the remainders as
     * integers of `width` 4 or 8. */
    void (*divide_narrow)(int64_t *values, int64_t n, const nds_divisor *divisor, char *remainders,
                          int64_t width);
};

NDS_DECLARE_TOPIC(coords);

#endif
