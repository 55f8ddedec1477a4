#include "simd/random.h"

/* Each tier defines philox(). */
#if TIER_AVX512
#include "simd/tiers/avx512/philox.h"
#elif TIER_AVX2
#include "simd/tiers/avx2/philox.h"
#elif TIER_NEON
#include "simd/tiers/neon/philox.h"
#else
#include "simd/tiers/portable/philox.h"
#endif

#if TIER_X86
#include "simd/tiers/avx2/partners.h"
#endif

static bool partners(uint32_t *restrict out, const uint32_t *words, uint32_t bound, int64_t n) {
    /* Only a product whose low half is below its bound can be rejected. */
    uint32_t least = UINT32_MAX, highest_bound = bound + (uint32_t)n - 1;
    int64_t i = 0;
#if TIER_X86
    i = partners_of_vectors(out, words, bound, n, &least);
#endif
    for (uint32_t below = bound + (uint32_t)i; i < n; i++, below++) {
        uint32_t low = words[i] * below;
        out[i] = (uint32_t)((uint64_t)words[i] * below >> 32);
        least = low < least ? low : least;
    }
    return least >= highest_bound;
}

static bool steps_back(uint32_t *restrict steps, const uint32_t *words, const uint32_t *bounds,
                       int64_t n) {
    uint32_t doubtful = 0;
    for (int64_t i = 0; i < n; i++) {
        steps[i] = bounds[i] - 1 - (uint32_t)((uint64_t)words[i] * bounds[i] >> 32);
        doubtful |= words[i] * bounds[i] < bounds[i];
    }
    return !doubtful;
}

static bool scale_words(int64_t *restrict out, const uint32_t *words, int64_t n, uint32_t least,
                        uint32_t rise, uint32_t end) {
    uint32_t doubtful = 0;
    for (int64_t i = 0; i < n; i++, least += rise) {
        uint32_t bound = end - least;
        out[i] = (int64_t)(least + ((uint64_t)words[i] * bound >> 32));
        doubtful |= words[i] * bound < bound;
    }
    return !doubtful;
}

/* The values that go through the rounds together: enough to hide a multiply's latency. */
enum { GROUP = 256 };

NDS_INLINE uint32_t mix(uint32_t half, uint64_t key) {
    uint32_t mixed = (half + (uint32_t)key) * 0x85EBCA6Bu;
    return ((mixed ^ mixed >> 16) + (uint32_t)(key >> 32)) * 0xC2B2AE35u;
}

NDS_INLINE void move_low(uint32_t *restrict low, const uint32_t *high, int64_t n, uint64_t key,
                         int bits, bool inverse) {
    for (int64_t i = 0; i < n; i++) {
        uint32_t step = mix(high[i], key) >> (32 - bits);
        low[i] = (inverse ? low[i] - step : low[i] + step) & UINT32_MAX >> (32 - bits);
    }
}

NDS_INLINE void move_high(uint32_t *restrict high, const uint32_t *low, int64_t n, uint64_t key,
                          uint32_t count, bool inverse) {
    for (int64_t i = 0; i < n; i++) {
        uint32_t step = (uint32_t)((uint64_t)mix(low[i], key) * count >> 32);
        uint32_t moved = inverse ? high[i] - step : high[i] + step;
        uint32_t wrapped = inverse ? moved + count : moved - count;
        high[i] = moved < wrapped ? moved : wrapped;
    }
}

NDS_INLINE void run_group(int64_t *values, int64_t n, const nds_network *network, bool inverse) {
    uint32_t low[GROUP], high[GROUP];
    int bits = network->low_bits;
    for (int64_t i = 0; i < n; i++) {
        low[i] = (uint32_t)values[i] & UINT32_MAX >> (32 - bits);
        high[i] = (uint32_t)((uint64_t)values[i] >> bits);
    }
    for (int done = 0; done < NDS_NETWORK_ROUNDS; done++) {
        int round = inverse ? NDS_NETWORK_ROUNDS - 1 - done : done;
        if (round % 2 == 0) {
            move_low(low, high, n, network->keys[round], bits, inverse);
        } else {
            move_high(high, low, n, network->keys[round], network->high_count, inverse);
        }
    }
    for (int64_t i = 0; i < n; i++) {
        values[i] = (int64_t)((uint64_t)high[i] << bits | low[i]);
    }
}

static void run_network(int64_t *values, int64_t n, const nds_network *network, bool inverse) {
    for (int64_t first = 0; first < n; first += GROUP) {
        if (inverse) {
            run_group(values + first, nds_min(GROUP, n - first), network, true);
        } else {
            run_group(values + first, nds_min(GROUP, n - first), network, false);
        }
    }
}

NDS_DEFINE_TOPIC(random) = {
    .philox = philox,
    .partners = partners,
    .steps_back = steps_back,
    .scale_words = scale_words,
    .run_network = run_network,
};
