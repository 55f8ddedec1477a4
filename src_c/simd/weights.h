/* Blocks of weights as integers, for choice_along_axis. "Lanes with weights" in docs/format.md
 * defines a block, its truncation and its sum. `choice` uses the type nds_weight, but none of the
 * loops. */
#ifndef NDS_SIMD_WEIGHTS_H
#define NDS_SIMD_WEIGHTS_H

#include "simd/tiers/tiers.h"

/* 0, or the bits of a float64 whose exponent is raised by 64, so that none is subnormal. It has no
 * sign bit, so a sum may pass the largest float64. */
typedef uint64_t nds_weight;

#define NDS_BAD_WEIGHT UINT64_MAX /* stands for one that is negative, NaN or infinite */

enum { NDS_FRACTION_BITS = 52, NDS_EXPONENT_OF_ONE = 1023 + 64 };

/* How weights are stored. The floats are in this machine's byte order. */
typedef enum {
    NDS_AS_FLOAT16,
    NDS_AS_BFLOAT16,
    NDS_AS_FLOAT32,
    NDS_AS_FLOAT64,
    NDS_AS_WEIGHT,
} nds_weight_format;

/* Truncation keeps NDS_KEPT_BITS after the leading one of a block's largest weight. */
enum { NDS_BLOCK_WEIGHTS = 64, NDS_KEPT_BITS = 46 };

/* The cumulative sums of a truncated block, as multiples of 2**unit_exponent. */
typedef struct {
    uint64_t starts[NDS_BLOCK_WEIGHTS]; /* the sum before each weight; over 2**63 past the last */
    uint64_t total;
    int64_t unit_exponent;
    uint64_t with_top_exponent; /* how many weights have the exponent of the largest */
} nds_weight_block;

/* `total` * 2**unit_exponent, for a total below 2**53. */
NDS_INLINE nds_weight nds_weight_of_total(uint64_t total, int64_t unit_exponent) {
    int top = nds_highest_bit(total | 1);
    /* The leading digit adds one to the exponent. */
    uint64_t exponent = (uint64_t)(NDS_EXPONENT_OF_ONE + unit_exponent + top - 1);
    uint64_t digits = total << (63 - top) >> (63 - NDS_FRACTION_BITS);
    return total ? (exponent << NDS_FRACTION_BITS) + digits : 0;
}

enum { NDS_SIDE_BY_SIDE = 16 };

/* Blocks side by side, one in each column, so that a vector holds one weight of several blocks. */
typedef struct {
    uint64_t bits[NDS_BLOCK_WEIGHTS][NDS_SIDE_BY_SIDE]; /* the weights, padded with zero bits */
    uint64_t ends[NDS_BLOCK_WEIGHTS][NDS_SIDE_BY_SIDE]; /* the cumulative sums, once truncated */
} nds_weight_columns;

struct nds_weights_loops {
    /* Writes the sum of each of `count` whole blocks. Returns false if a weight is bad. */
    bool (*sum_blocks)(nds_weight *sums, const char *weights, int64_t count,
                       nds_weight_format format);
    /* Reads a whole block, and takes all but its first `n` weights as zero. Returns false if one of
     * the first `n` is bad. */
    bool (*accumulate)(nds_weight_block *block, const char *weights, int64_t n,
                       nds_weight_format format);
    /* Subtracts `amount` from the total, and from the starts after `index`. */
    void (*subtract_after)(nds_weight_block *block, int64_t index, uint64_t amount);

    /* Fills the first `n` rows of `ends`. Bit i of the result is set if column i has a bad weight.
     */
    uint32_t (*accumulate_columns)(nds_weight_columns *columns, int64_t n,
                                   nds_weight_format format);
    /* Replaces each column's value by how many of its first `n` ends are at most that value. */
    void (*search_columns)(uint64_t *values, const nds_weight_columns *columns, int64_t n);
};

NDS_DECLARE_TOPIC(weights);

#endif
