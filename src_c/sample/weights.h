/* What the two kinds of weighted `choice` share: weights as integers, and the exact test that
 * accepts or rejects a draw. "With weights" in docs/format.md has the rules.
 *
 * All weights are scaled by one power of two, so that their sum is near 2**56. Each item gets an
 * interval of integers at least as long as its scaled weight, and the intervals lie end to end. An
 * attempt picks a random integer, the "point". It is accepted if the point's offset in its
 * interval, plus a random fraction, is below the scaled weight. This is rejection sampling. */
#ifndef NDS_WEIGHTS_H
#define NDS_WEIGHTS_H

#include "runtime/status.h"
#include "sample/random.h"
#include "simd/weights.h"

/* Every exponent in this header has the bias of an nds_weight, which simd/weights.h defines. */
enum {
    NDS_TOTAL_BITS = 56, /* the scaled weights add up to at most 2**this */
    NDS_EXPONENTS = 2048 + 64,
};

/* A band is all the weights that round up to one power of two. */
typedef struct {
    int64_t exponent;
    int64_t count;
} nds_band;

/* A private copy of the caller's weights. */
typedef struct {
    nds_weight *values; /* with NDS_BATCH_SLACK to spare */
    int64_t positive;   /* how many are not zero */
    int band_count;
    nds_band bands[NDS_EXPONENTS]; /* of the positive weights, heaviest first */
} nds_weights;

/* Copies the weights and counts their bands, in parallel. Fails unless all are valid and at least
 * `needed` are positive. After a success, the caller frees `values`. */
nds_status nds_weights_read(nds_weights *weights, const nds_view *view, int64_t needed,
                            nds_fault *fault);

/* Checks an entry point's argument: NULL, or an array of `n` numbers. */
nds_status nds_check_weights(const nds_array *weights, int64_t n, nds_fault *fault);

/* Converts up to NDS_BATCH of the caller's weights, from position `first` on. */
void nds_convert_weights(const nds_view *view, int64_t first, int64_t n, nds_weight *out);

/* Reads one of the caller's weights again. */
nds_weight nds_weight_at(const nds_view *view, int64_t position);

/* The exponent of the weight rounded up to a power of two; 0 for a zero. */
NDS_INLINE int64_t nds_band_exponent(nds_weight weight) {
    return (int64_t)((weight + (UINT64_C(1) << NDS_FRACTION_BITS) - 1) >> NDS_FRACTION_BITS);
}

/* Chooses the scale for these bands, and returns the exponent of the weight that it turns into 1.
 * The first band must not be empty. */
int64_t nds_unit_exponent(const nds_band *bands, int count);

/* A weight times the scale, exactly: digits / 2**shift. */
typedef struct {
    uint64_t digits;
    int64_t shift;
} nds_scaled_weight;

NDS_INLINE nds_scaled_weight nds_scale_weight(nds_weight weight, int64_t unit_exponent) {
    uint64_t digits = (weight << (63 - NDS_FRACTION_BITS) | UINT64_C(1) << 63);
    int64_t exponent = (int64_t)(weight >> NDS_FRACTION_BITS);
    return (nds_scaled_weight){digits >> (63 - NDS_TOTAL_BITS),
                               nds_max(unit_exponent + NDS_TOTAL_BITS - exponent, 0)};
}

NDS_INLINE uint64_t nds_whole_part(nds_scaled_weight weight) {
    return weight.digits >> nds_min(weight.shift, 63);
}

/* Whether an attempt's random fraction is below the fractional part of `weight`. */
bool nds_is_fraction_below(nds_random points, int64_t draw, uint32_t attempt,
                           nds_scaled_weight weight);

/* Whether to accept an attempt whose point, from the stream `points`, lies at `offset` in the
 * interval of an item with this weight. The fraction matters at one offset only. */
NDS_INLINE bool nds_is_accepted(nds_random points, int64_t draw, uint32_t attempt, uint64_t offset,
                                nds_scaled_weight weight) {
    uint64_t whole = nds_whole_part(weight);
    return NDS_UNLIKELY(offset == whole) ? nds_is_fraction_below(points, draw, attempt, weight)
                                         : offset < whole;
}

#endif
