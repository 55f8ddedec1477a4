/* Everything here works on the bits of floats, so the floating-point mode does not matter. A float
 * is its digits times 2**exponent, and truncating it is a right shift by how far its exponent is
 * below that of the block's largest weight. */
#include "simd/weights.h"

#include "array/items.h"

enum {
    BLOCK = NDS_BLOCK_WEIGHTS,
    COLUMNS = NDS_SIDE_BY_SIDE,
    /* Before the right shift, the largest weight's leading one is moved here, so that a shift by 63
     * leaves nothing.
     */
    LEADING_BIT = 62,
};

typedef struct {
    int width, fraction_bits, bias;
    uint64_t minus_zero;
    uint64_t first_bad; /* as unsigned bits: infinity, after which come NaNs and negative numbers */
} float_layout;

static const float_layout LAYOUTS[] = {
    [NDS_AS_FLOAT16] = {2, 10, 15, 0x8000, 0x7C00},
    [NDS_AS_BFLOAT16] = {2, 7, 127, 0x8000, 0x7F80},
    [NDS_AS_FLOAT32] = {4, 23, 127, 0x80000000, 0x7F800000},
    [NDS_AS_FLOAT64] = {8, 52, 1023, UINT64_C(1) << 63, UINT64_C(0x7FF) << 52},
    [NDS_AS_WEIGHT] = {8, NDS_FRACTION_BITS, NDS_EXPONENT_OF_ONE, 0, NDS_BAD_WEIGHT},
};

/* Returns what `body` returns, when compiled with the format's layout as its last argument. */
#define BY_FORMAT(format, body, ...)                                                               \
    switch (format) {                                                                              \
    case NDS_AS_FLOAT16: return body(__VA_ARGS__, LAYOUTS[NDS_AS_FLOAT16]);                        \
    case NDS_AS_BFLOAT16: return body(__VA_ARGS__, LAYOUTS[NDS_AS_BFLOAT16]);                      \
    case NDS_AS_FLOAT32: return body(__VA_ARGS__, LAYOUTS[NDS_AS_FLOAT32]);                        \
    case NDS_AS_FLOAT64: return body(__VA_ARGS__, LAYOUTS[NDS_AS_FLOAT64]);                        \
    default: return body(__VA_ARGS__, LAYOUTS[NDS_AS_WEIGHT]);                                     \
    }

/* How a block is truncated, which its largest weight decides. */
typedef struct {
    uint64_t exponent;
    uint64_t left_shift;
} block_scale;

/* These are defined for bits held in 32 and in 64 bits, since a vector has twice as many of the
 * former. A subnormal float has the exponent 1, and no leading one is added to its digits. */
#define DEFINE_FOR_BITS(N)                                                                         \
    NDS_INLINE uint##N##_t exponent_of##N(uint##N##_t bits, float_layout is) {                     \
        return bits >> is.fraction_bits > 1 ? bits >> is.fraction_bits : 1;                        \
    }                                                                                              \
    NDS_INLINE uint##N##_t digits_of##N(uint##N##_t bits, float_layout is) {                       \
        return bits - ((exponent_of##N(bits, is) - 1) << is.fraction_bits);                        \
    }                                                                                              \
    NDS_INLINE uint64_t truncated##N(uint##N##_t bits, block_scale by, float_layout is) {          \
        uint##N##_t right_shift =                                                                  \
            (uint##N##_t)by.exponent + (LEADING_BIT - NDS_KEPT_BITS) - exponent_of##N(bits, is);   \
        return (uint64_t)digits_of##N(bits, is) << by.left_shift >>                                \
               (uint64_t)(right_shift < 63 ? right_shift : 63);                                    \
    }                                                                                              \
    /* Copies a block, with zeros for -0.0 and from `n` on. Returns the largest. */                \
    NDS_INLINE uint64_t load_block##N(uint##N##_t *restrict out, const char *weights, int n,       \
                                      float_layout is) {                                           \
        uint##N##_t largest = 0;                                                                   \
        for (int i = 0; i < BLOCK; i++) {                                                          \
            uint##N##_t bits =                                                                     \
                is.width == 2 ? nds_load16(weights + 2 * i) : nds_load##N(weights + is.width * i); \
            out[i] = bits &= 0 - (uint##N##_t)((bits != (uint##N##_t)is.minus_zero) & (i < n));    \
            largest = bits > largest ? bits : largest;                                             \
        }                                                                                          \
        return largest;                                                                            \
    }
DEFINE_FOR_BITS(32)
DEFINE_FOR_BITS(64)

NDS_INLINE block_scale scale_for(uint64_t largest, float_layout is) {
    int left_shift = LEADING_BIT - nds_highest_bit(digits_of64(largest, is) | 1);
    return (block_scale){exponent_of64(largest, is), (uint64_t)left_shift};
}

/* Truncates a block to multiples of 2**unit_exponent. Returns false if a weight is bad. */
NDS_INLINE bool truncate_block(uint64_t *restrict out, int64_t *unit_exponent, const char *weights,
                               int n, float_layout is) {
    uint32_t narrow[BLOCK];
    uint64_t largest =
        is.width == 8 ? load_block64(out, weights, n, is) : load_block32(narrow, weights, n, is);
    block_scale by = scale_for(largest, is);
    for (int i = 0; i < BLOCK; i++) {
        out[i] = is.width == 8 ? truncated64(out[i], by, is) : truncated32(narrow[i], by, is);
    }
    *unit_exponent = (int64_t)by.exponent - (int64_t)by.left_shift - is.bias - is.fraction_bits +
                     LEADING_BIT - NDS_KEPT_BITS;
    return largest < is.first_bad;
}

NDS_INLINE bool sum_blocks_of(nds_weight *sums, const char *weights, int64_t count,
                              float_layout is) {
    bool valid = true;
    for (int64_t block = 0; block < count; block++, weights += BLOCK * is.width) {
        uint64_t truncated[BLOCK], total = 0;
        int64_t unit_exponent;
        nds_prefetch_span(weights, NDS_STREAM_AHEAD, BLOCK * is.width);
        valid &= truncate_block(truncated, &unit_exponent, weights, BLOCK, is);
        for (int i = 0; i < BLOCK; i++) {
            total += truncated[i];
        }
        sums[block] = nds_weight_of_total(total, unit_exponent);
    }
    return valid;
}

static bool sum_blocks(nds_weight *sums, const char *weights, int64_t count,
                       nds_weight_format format){
    BY_FORMAT(format, sum_blocks_of, sums, weights, count)}

NDS_INLINE
    bool accumulate_of(nds_weight_block *block, const char *weights, int n, float_layout is) {
    uint64_t truncated[BLOCK], total = 0;
    bool valid = truncate_block(truncated, &block->unit_exponent, weights, n, is);
    uint64_t with_top_exponent = 0;
    for (int i = 0; i < BLOCK; i++) {
        block->starts[i] = UINT64_MAX;
        with_top_exponent += truncated[i] >> NDS_KEPT_BITS;
    }
    block->with_top_exponent = with_top_exponent;
#pragma GCC unroll 8
    for (int i = 0; i < n; i++) {
        block->starts[i] = total;
        total += truncated[i];
    }
    block->total = total;
    return valid;
}

static bool accumulate(nds_weight_block *block, const char *weights, int64_t n,
                       nds_weight_format format) {
    BY_FORMAT(format, accumulate_of, block, weights, (int)n)
}

static void subtract_after(nds_weight_block *block, int64_t index, uint64_t amount) {
    for (int64_t i = 0; i < BLOCK; i++) {
        block->starts[i] -= amount & (0 - ((uint64_t)(index - i) >> 63));
    }
    block->total -= amount;
}

/* In this and the next, the pragmas keep a loop over the columns from being unrolled before it is
 * vectorised. */
static uint32_t accumulate_columns(nds_weight_columns *columns, int64_t n,
                                   nds_weight_format format) {
    float_layout is = LAYOUTS[format];
    uint64_t largest[COLUMNS] = {0}, totals[COLUMNS] = {0}, exponents[COLUMNS],
             left_shifts[COLUMNS];
    for (int64_t row = 0; row < n; row++) {
#pragma GCC unroll 1
        for (int i = 0; i < COLUMNS; i++) {
            uint64_t bits = columns->bits[row][i];
            columns->bits[row][i] = bits &= 0 - (uint64_t)(bits != is.minus_zero);
            largest[i] = bits > largest[i] ? bits : largest[i];
        }
    }
    uint32_t bad = 0;
    for (int i = 0; i < COLUMNS; i++) {
        block_scale by = scale_for(largest[i], is);
        exponents[i] = by.exponent;
        left_shifts[i] = by.left_shift;
        bad |= (uint32_t)(largest[i] >= is.first_bad) << i;
    }
    for (int64_t row = 0; row < n; row++) {
#pragma GCC unroll 1
        for (int i = 0; i < COLUMNS; i++) {
            totals[i] +=
                truncated64(columns->bits[row][i], (block_scale){exponents[i], left_shifts[i]}, is);
            columns->ends[row][i] = totals[i];
        }
    }
    return bad;
}

static void search_columns(uint64_t *restrict values, const nds_weight_columns *columns,
                           int64_t n) {
    uint64_t counts[COLUMNS] = {0};
    for (int64_t row = 0; row < n; row++) {
#pragma GCC unroll 1
        for (int i = 0; i < COLUMNS; i++) {
            counts[i] += (columns->ends[row][i] - values[i] - 1) >> 63;
        }
    }
    memcpy(values, counts, sizeof counts);
}

NDS_DEFINE_TOPIC(weights) = {
    .sum_blocks = sum_blocks,
    .accumulate = accumulate,
    .subtract_after = subtract_after,
    .accumulate_columns = accumulate_columns,
    .search_columns = search_columns,
};
