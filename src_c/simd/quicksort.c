/* A partition compresses each vector twice, into its low and its high keys. Short lists are
 * finished by a bitonic sorting network in registers. */
#include "simd/quicksort.h"

#if TIER_X86
#include "array/items.h"

#if TIER_AVX512
#include "simd/tiers/avx512/quicksort.h"
#else
#include "simd/tiers/avx2/quicksort.h"
#endif

#define UNROLLED _Pragma("GCC unroll 16")

enum {
    LEAF_VECTORS = 8,
    /* Deeper than this, a pivot halves the range of the keys. That bounds the recursion. */
    MOST_SAMPLED_LEVELS = 32,
};

NDS_INLINE int slots_of(int64_t width) {
    return (int)(KEYS_BYTES / width);
}

NDS_INLINE int slot_bits_of(int64_t width) {
    return (KEYS_BYTES == 64 ? 4 : 3) - (width == 8);
}

NDS_INLINE int64_t partition_at_width(char *keys, char *low, int64_t n, int64_t pivot,
                                      int64_t width) {
    const int slots = slots_of(width);
    const uint32_t all = (1u << slots) - 1;
    keys_vec pivots = keys_repeat(pivot, width);
    int64_t first = 0, lows = 0;
#pragma GCC unroll 2
    for (; first + slots <= n; first += slots) {
        keys_vec some = keys_load(keys + first * width);
        uint32_t below = keys_below(some, pivots, width);
        keys_store(low + lows * width, keys_compress(some, below, width));
        keys_store(keys + (first - lows) * width, keys_compress(some, below ^ all, width));
        lows += nds_popcount(below);
    }
    keys_vec last = keys_load(keys + first * width);
    uint32_t present = (1u << (n - first)) - 1, below = keys_below(last, pivots, width) & present;
    keys_store(low + lows * width, keys_compress(last, below, width));
    keys_store(keys + (first - lows) * width, keys_compress(last, below ^ present, width));
    return lows + nds_popcount(below);
}

static int64_t partition(char *keys, char *low, int64_t n, int64_t pivot, int64_t width) {
    return width == 4 ? partition_at_width(keys, low, n, pivot, 4)
                      : partition_at_width(keys, low, n, pivot, 8);
}

/* One stage of the network: keys i and i ^ `flip` are put in order. `top` is the highest bit of
 * `flip`, which is either that bit alone or all the bits up to it. */
NDS_INLINE void exchange(keys_vec *vectors, int count, int flip, int top, int64_t width) {
    const int slots = slots_of(width), slot_flip = flip % slots;
    UNROLLED
    for (int i = 0; i < count; i++) {
        int other = i ^ flip / slots;
        if (other < i) {
            continue;
        }
        keys_vec own = vectors[i];
        keys_vec partners =
            slot_flip ? keys_flip(vectors[other], slot_flip, width) : vectors[other];
        keys_vec low = keys_min(own, partners, width), high = keys_max(own, partners, width);
        if (other == i) {
            vectors[i] = keys_blend(low, high, top, width);
        } else {
            vectors[i] = low;
            vectors[other] = slot_flip ? keys_flip(high, slot_flip, width) : high;
        }
    }
}

NDS_INLINE void sort_vectors(keys_vec *vectors, int count_bits, int64_t width) {
    UNROLLED
    for (int level = 0; level < count_bits + slot_bits_of(width); level++) {
        exchange(vectors, 1 << count_bits, (2 << level) - 1, 1 << level, width);
        UNROLLED
        for (int bit = 6; bit >= 0; bit--) {
            if (bit < level) {
                exchange(vectors, 1 << count_bits, 1 << bit, 1 << bit, width);
            }
        }
    }
}

NDS_INLINE void sort_leaf(char *keys, int64_t n, int count_bits, int64_t width) {
    keys_vec vectors[LEAF_VECTORS], highest = keys_repeat(INT64_MAX >> (64 - 8 * width), width);
    UNROLLED
    for (int i = 0; i < 1 << count_bits; i++) {
        keys_vec some = keys_load(keys + i * KEYS_BYTES);
        vectors[i] = keys_first_or(some, n - i * slots_of(width), highest, width);
    }
    sort_vectors(vectors, count_bits, width);
    UNROLLED
    for (int i = 0; i < 1 << count_bits; i++) {
        keys_store(keys + i * KEYS_BYTES, vectors[i]);
    }
}

typedef struct {
    char *distinct;
    int64_t *counts;
    int64_t count;
    uint64_t random;
} output;

/* Sorts a short list, and appends the last key of each run. */
NDS_INLINE void append_leaf(output *out, char *keys, int64_t n, int64_t width) {
    const int slots = slots_of(width);
    if (n <= 2 * slots) {
        sort_leaf(keys, n, 1, width);
    } else if (n <= 4 * slots) {
        sort_leaf(keys, n, 2, width);
    } else {
        sort_leaf(keys, n, 3, width);
    }
    nds_store_index(keys, n, ~nds_load_index(keys, n - 1, width), width);
    int64_t count = out->count, previous_end = -1, *counts = out->counts;
    char *distinct = out->distinct;
    for (int64_t first = 0; first < n; first += slots) {
        keys_vec some = keys_load(keys + first * width);
        uint32_t present = (1u << nds_min(n - first, slots)) - 1;
        uint32_t ends = ~keys_equal(some, keys_load(keys + (first + 1) * width), width) & present;
        keys_store(distinct + count * width, keys_compress(some, ends, width));
        if (counts && ends == present) {
            for (int i = 0; i < slots; i++) {
                counts[count + i] = 1;
            }
            counts[count] = first - previous_end;
            previous_end = first + slots - 1;
        } else if (counts) {
            int64_t *next = counts + count;
            for (uint32_t left = ends; left; left &= left - 1) {
                *next++ = first + nds_lowest_bit(left) - previous_end;
                previous_end = first + nds_lowest_bit(left);
            }
        }
        count += nds_popcount(ends);
    }
    out->count = count;
}

static void append_leaf_of_width(output *out, char *keys, int64_t n, int64_t width) {
    if (width == 4) {
        append_leaf(out, keys, n, 4);
    } else {
        append_leaf(out, keys, n, 8);
    }
}

/* The median of one vector of keys, from a random place in the middle half. */
NDS_INLINE int64_t sample_pivot(output *out, const char *keys, int64_t n, int64_t width) {
    char sorted[KEYS_BYTES];
    out->random = out->random * UINT64_C(0xD1342543DE82EF95) + 1;
    int64_t first = n / 4 + (int64_t)nds_multiply_high(out->random, (uint64_t)n / 2);
    keys_vec sample = keys_load(keys + first * width);
    sort_vectors(&sample, 0, width);
    keys_store(sorted, sample);
    return nds_load_index(sorted, slots_of(width) / 2, width);
}

typedef struct {
    int64_t lowest, highest;
} bounds;

/* The low keys are done first. They use the end of `keys`, which they have left, as their spare. */
static void append_distinct(output *out, char *keys, char *spare, int64_t n, bounds range,
                            int level, int64_t width) {
    while (n > LEAF_VECTORS * slots_of(width) && range.lowest < range.highest) {
        int64_t pivot;
        if (level < MOST_SAMPLED_LEVELS) {
            pivot = width == 4 ? sample_pivot(out, keys, n, 4) : sample_pivot(out, keys, n, 8);
        } else {
            uint64_t spread = (uint64_t)range.highest - (uint64_t)range.lowest;
            pivot = range.lowest + (int64_t)(spread / 2) + 1;
        }
        /* If the lowest key is drawn, this splits off all its copies. */
        pivot = nds_max(pivot, range.lowest + 1);
        int64_t lows = partition(keys, spare, n, pivot, width);
        n -= lows;
        append_distinct(out, spare, keys + n * width, lows, (bounds){range.lowest, pivot - 1},
                        ++level, width);
        range.lowest = pivot;
    }
    if (n > 0 && range.lowest < range.highest) {
        append_leaf_of_width(out, keys, n, width);
    } else if (n > 0) {
        nds_store_index(out->distinct, out->count, range.lowest, width);
        if (out->counts) {
            out->counts[out->count] = n;
        }
        out->count++;
    }
}

static int64_t find_distinct(char *distinct, int64_t *counts, char *keys, char *spare, int64_t n,
                             uint64_t seed, int64_t width) {
    output out = {distinct, counts, 0, seed};
    int64_t highest = INT64_MAX >> (64 - 8 * width);
    append_distinct(&out, keys, spare, n, (bounds){~highest, highest}, 0, width);
    return out.count;
}

NDS_DEFINE_TOPIC(quicksort) = {.partition = partition, .find_distinct = find_distinct};
#else
NDS_DEFINE_TOPIC(quicksort) = {.partition = NULL, .find_distinct = NULL};
#endif
