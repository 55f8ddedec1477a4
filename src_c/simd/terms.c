#include "simd/terms.h"

#include "array/items.h"
#include "simd/steps.h"

#define BY_PARTS(parts, body, ...) ((parts) == 1 ? body(__VA_ARGS__, 1) : body(__VA_ARGS__, 2))

NDS_INLINE int64_t word_at(const char *words, int64_t i) {
    return (int64_t)nds_load64(words + 8 * i);
}

/* ---- Before a table ---- */

NDS_INLINE void unflag_above(uint8_t *restrict flags, const char *items, int64_t n,
                             int64_t infinity, int64_t width, int64_t parts) {
    for (int64_t i = 0; i < n; i++) {
        uint8_t number = 1;
        for (int64_t k = 0; k < parts; k++) {
            const char *item = items + (i * parts + k) * width;
            number &= width == 8   ? (word_at(item, 0) & INT64_MAX) <= infinity
                      : width == 4 ? (int32_t)(nds_load32(item) & INT32_MAX) <= (int32_t)infinity
                                   : (int16_t)(nds_load16(item) & INT16_MAX) <= (int16_t)infinity;
        }
        flags[i] &= number;
    }
}

static void unflag_nans(uint8_t *restrict flags, const char *items, int64_t n, nds_kind kind,
                        int64_t width) {
    for (int64_t i = 0; kind == NDS_TIME && i < n; i++) {
        flags[i] &= word_at(items, i) != NDS_NOT_A_TIME;
    }
    if (kind != NDS_FLOAT && kind != NDS_BFLOAT && kind != NDS_COMPLEX) {
        return;
    }
    int64_t parts = kind == NDS_COMPLEX ? 2 : 1;
    int64_t infinity = nds_ranking_for(kind, width / parts, 0).infinity;
    switch (width / parts) {
    case 2: unflag_above(flags, items, n, infinity, 2, 1); break;
    case 4: BY_PARTS(parts, unflag_above, flags, items, n, infinity, 4); break;
    default: BY_PARTS(parts, unflag_above, flags, items, n, infinity, 8);
    }
}

NDS_INLINE void multiply_reals(char *out, const char *values, const char *weights, int64_t n,
                               int64_t parts) {
    NDS_INDEPENDENT
    for (int64_t i = 0; i < n; i++) {
        for (int64_t at = i * parts; at < (i + 1) * parts; at++) {
            store_double(out + 8 * at, load_double(values + 8 * at) * load_double(weights + 8 * i));
        }
    }
}

static void multiply(int64_t *out, const char *values, const char *weights, int64_t n,
                     int64_t parts, bool as_reals) {
    if (as_reals) {
        BY_PARTS(parts, multiply_reals, (char *)out, values, weights, n);
        return;
    }
    NDS_INDEPENDENT
    for (int64_t i = 0; i < n; i++) {
        out[i] = (int64_t)(nds_load64(values + 8 * i) * nds_load64(weights + 8 * i));
    }
}

static void widen_times(int64_t *restrict out, const char *times, int64_t n) {
    for (int64_t i = 0; i < n; i++) {
        nds_time_sum sum = nds_time_sum_of(word_at(times, i));
        out[2 * i] = (int64_t)sum.low;
        out[2 * i + 1] = sum.high;
    }
}

NDS_INLINE bool rank_as(int64_t *restrict out, const char *items, int64_t n, nds_ranking by,
                        const int64_t *positions, int64_t first, nds_rank_layout layout) {
    int64_t highest = INT64_MIN;
    for (int64_t i = 0; i < n; i++) {
        int64_t key = nds_key_of_item(load_signed(items + i * by.width, by.width), by);
        int64_t position = positions ? positions[i] : first + i;
        if (layout == NDS_RANK_PAIR) {
            out[2 * i] = key;
            out[2 * i + 1] = position;
        } else if (layout == NDS_RANK_KEY) {
            out[i] = key;
            highest = nds_max(highest, key);
        } else if (layout == NDS_RANK_PACKED) {
            out[i] = (int64_t)((uint64_t)key << 32) | position;
        } else {
            int64_t ambiguous = -(int64_t)((key & INT64_MAX) == 0);
            out[i] = key + (position & ambiguous) + (NDS_TAGGED_POSITIONS & -(int64_t)(key > 0));
        }
    }
    return highest == NDS_UNSET;
}

NDS_INLINE bool rank_by(int64_t *out, const char *items, int64_t n, nds_ranking by,
                        const int64_t *positions, int64_t first, nds_rank_layout layout) {
    nds_rank_layout one_word = by.width < 8               ? NDS_RANK_PACKED
                               : by.kind == NDS_KEY_FLOAT ? NDS_RANK_TAGGED
                                                          : NDS_RANK_KEY;
    return layout == NDS_RANK_PAIR ? rank_as(out, items, n, by, positions, first, NDS_RANK_PAIR)
                                   : rank_as(out, items, n, by, positions, first, one_word);
}

static bool rank(int64_t *out, const char *items, int64_t n, const nds_ranking *by,
                 const int64_t *positions, int64_t first, nds_rank_layout layout) {
    switch (by->kind * 32 + by->width) {
#define RANKED(kind, width)                                                                        \
    case kind * 32 + width:                                                                        \
        return rank_by(out, items, n, nds_ranking_as(*by, kind, width), positions, first, layout);
        EVERY_RANKING
#undef RANKED
    default: return false;
    }
}

static void copy_positions(int64_t *restrict out, const int64_t *positions, int64_t n,
                           bool negated) {
    for (int64_t i = 0; i < n; i++) {
        int64_t position = positions[i];
        int64_t sign = -(int64_t)(negated & (position != NDS_UNSET));
        out[i] = (position ^ sign) - sign;
    }
}

NDS_INLINE void replace_as(int64_t *out, const char *words, const uint8_t *flags, int64_t n,
                           int64_t filler, int64_t parts) {
    NDS_INDEPENDENT
    for (int64_t i = 0; i < n; i++) {
        for (int64_t at = i * parts; at < (i + 1) * parts; at++) {
            out[at] = filler ^ ((filler ^ word_at(words, at)) & -(int64_t)flags[i]);
        }
    }
}

static void replace_skipped(int64_t *out, const char *words, const uint8_t *flags, int64_t n,
                            int64_t parts, int64_t filler) {
    BY_PARTS(parts, replace_as, out, words, flags, n, filler);
}

NDS_INLINE void repeat_as(int64_t *restrict out, const char *words, int64_t n, int64_t times) {
    for (int64_t i = 0; i < n; i++) {
        for (int64_t k = 0; k < times; k++) {
            out[i * times + k] = word_at(words, i);
        }
    }
}

static void repeat(int64_t *out, const char *words, int64_t n, int64_t times) {
    switch (times) {
    case 2: repeat_as(out, words, n, 2); break;
    case 3: repeat_as(out, words, n, 3); break;
    case 4: repeat_as(out, words, n, 4); break;
    default: repeat_as(out, words, n, times);
    }
}

/* ---- After a table ---- */

static void split_ranks(int64_t *restrict keys, int64_t *restrict positions, const int64_t *ranks,
                        int64_t n, nds_rank_layout layout) {
    for (int64_t i = 0; layout == NDS_RANK_PAIR && i < n; i++) {
        keys[i] = ranks[2 * i];
        positions[i] = ranks[2 * i + 1];
    }
    for (int64_t i = 0; layout == NDS_RANK_KEY && i < n; i++) {
        keys[i] = ranks[i];
        positions[i] = ranks[i] == NDS_UNSET ? NDS_UNSET : 0;
    }
    for (int64_t i = 0; layout == NDS_RANK_PACKED && i < n; i++) {
        keys[i] = ranks[i] >> 32;
        positions[i] = ranks[i] & (UINT32_MAX | -(int64_t)(ranks[i] == NDS_UNSET));
    }
    for (int64_t i = 0; layout == NDS_RANK_TAGGED && i < n; i++) {
        int64_t rank = ranks[i], position = rank & INT64_MAX; /* NDS_UNSET stays as it is */
        int64_t number = rank - (NDS_TAGGED_POSITIONS & ~(rank >> 63));
        keys[i] = position < NDS_TAGGED_POSITIONS ? rank - position : number;
        positions[i] = rank < 0 ? position & (NDS_TAGGED_POSITIONS - 1) : position;
    }
}

NDS_INLINE bool unrank_as(char *restrict items, const int64_t *keys, int64_t n, nds_ranking by) {
    int64_t ambiguous = 0;
    for (int64_t i = 0; i < n; i++) {
        int64_t key = keys[i], item = (int64_t)((uint64_t)key - (uint64_t)by.shift) ^ by.flip;
        if (by.kind == NDS_KEY_FLOAT) {
            int64_t sign = key >> 63;
            item = (int64_t)((uint64_t)(key ^ sign) - (uint64_t)sign) |
                   ((sign ^ by.flip) & ~(INT64_MAX >> (64 - 8 * by.width)));
            ambiguous |= (key == 0) | (key == by.nan_key);
        }
        store_integer(items + i * by.width, (uint64_t)item, by.width);
    }
    return ambiguous;
}

static bool unrank(char *items, const int64_t *keys, int64_t n, const nds_ranking *by) {
    switch (by->kind * 32 + by->width) {
#define RANKED(kind, width)                                                                        \
    case kind * 32 + width: return unrank_as(items, keys, n, nds_ranking_as(*by, kind, width));
        EVERY_RANKING
#undef RANKED
    default: return true;
    }
}

NDS_INLINE void divide_as(char *restrict out, const char *totals, const char *divisors, int64_t n,
                          int64_t parts) {
    for (int64_t i = 0; i < n; i++) {
        for (int64_t at = i * parts; at < (i + 1) * parts; at++) {
            store_double(out + 8 * at,
                         load_double(totals + 8 * at) / load_double(divisors + 8 * i));
        }
    }
}

static void divide(int64_t *out, const int64_t *totals, const int64_t *divisors, int64_t n,
                   int64_t parts) {
    BY_PARTS(parts, divide_as, (char *)out, (const char *)totals, (const char *)divisors, n);
}

static void flag_equal(uint8_t *restrict flags, const int64_t *words, int64_t n, int64_t wanted) {
    for (int64_t i = 0; i < n; i++) {
        flags[i] = words[i] == wanted;
    }
}

NDS_INLINE void fill_as(char *restrict items, const uint8_t *flags, int64_t n, const char *fill,
                        int64_t width) {
    int64_t filler = load_signed(fill, width);
    for (int64_t i = 0; i < n; i++) {
        int64_t item = load_signed(items + i * width, width);
        store_integer(items + i * width, (uint64_t)(flags[i] ? filler : item), width);
    }
}

static void fill_flagged(char *items, const uint8_t *flags, int64_t n, const char *fill,
                         int64_t width) {
    switch (width) {
    case 1: fill_as(items, flags, n, fill, 1); break;
    case 2: fill_as(items, flags, n, fill, 2); break;
    case 4: fill_as(items, flags, n, fill, 4); break;
    case 8: fill_as(items, flags, n, fill, 8); break;
    default:
        for (int64_t i = 0; i < n; i++) {
            memmove(items + 16 * i, flags[i] ? fill : items + 16 * i, 16);
        }
    }
}

NDS_DEFINE_TOPIC(terms) = {
    .unflag_nans = unflag_nans,
    .multiply = multiply,
    .widen_times = widen_times,
    .rank = rank,
    .copy_positions = copy_positions,
    .replace_skipped = replace_skipped,
    .repeat = repeat,
    .split_ranks = split_ranks,
    .unrank = unrank,
    .divide = divide,
    .flag_equal = flag_equal,
    .fill_flagged = fill_flagged,
};
