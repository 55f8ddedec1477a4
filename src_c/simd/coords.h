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

/* One coordinate of many indices, as packed integers in this machine's byte order. */
typedef struct {
    const char *data;
    int64_t width;
    bool is_signed;
    bool streams;  /* whether the next ones follow them in memory */
    int64_t base;  /* They should be in [0, base). */
    int64_t scale; /* what a step of this coordinate adds to an index */
} nds_digits;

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
    /* Adds the scaled digits to the totals, and reads each only once. Returns whether all are in
     * range. Prefetches the next `n` digits of a stream meanwhile. */
    bool (*add_digits)(int64_t *totals, const nds_digits *digits, int64_t n);
    /* Replaces `values` by their quotients by a narrow divisor, and writes the remainders as
     * integers of `width` 4 or 8. */
    void (*divide_narrow)(int64_t *values, int64_t n, const nds_divisor *divisor, char *remainders,
                          int64_t width);
};

NDS_DECLARE_TOPIC(coords);

#endif
