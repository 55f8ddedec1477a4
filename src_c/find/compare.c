/* The hits of a comparison with one value, found without a byte for each item. */
#include "simd/compare.h"
#include "array/check.h"
#include "array/items.h"
#include "find/scan.h"
#include "simd/ranking.h"

/* An interval of keys. Here a key is a signed integer that rises with its item. Several keys can
 * stand for one value, as those of -0 and +0 do. */
typedef struct {
    int64_t low;
    int64_t high;
} interval;

typedef struct {
    interval ordered; /* the keys of all items but NaN and NaT */
    interval value;   /* those that equal the value compared with */
    uint64_t bias;    /* turns a key back into an item */
    bool is_float;
} key_layout;

static key_layout layout_for(nds_kind kind, int64_t width, const char *value) {
    int unused_bits = (int)(64 - 8 * width);
    int64_t highest = INT64_MAX >> unused_bits, lowest = ~highest;
    key_layout found = {.ordered = {lowest + (kind == NDS_TIME), highest},
                        .bias = kind == NDS_UINT || kind == NDS_BOOL ? (uint64_t)lowest : 0,
                        .is_float = kind == NDS_FLOAT || kind == NDS_BFLOAT};
    uint64_t bits = 0;
    memcpy(&bits, value, (size_t)width);
    int64_t key = (int64_t)((bits ^ found.bias) << unused_bits) >> unused_bits;
    found.value = (interval){key, key};
    if (kind == NDS_BOOL && bits != 0) {
        found.value = (interval){lowest + 1, highest};
    } else if (found.is_float) {
        int64_t infinity = nds_ranking_for(kind, width, 0).infinity;
        found.ordered = (interval){~infinity, infinity};
        key = key < 0 ? key ^ highest : key;
        found.value = key == 0 || key == -1 ? (interval){-1, 0} : (interval){key, key};
    }
    return found;
}

/* Finds the keys that pass, where NDS_NOT_EQUAL counts as NDS_EQUAL. Returns false if there are
 * none. */
static bool passing_keys(const key_layout *by, nds_comparison comparison, interval *passing) {
    interval all = by->ordered, value = by->value;
    if (value.low < all.low || value.high > all.high ||
        (comparison == NDS_LESS && value.low == all.low) ||
        (comparison == NDS_GREATER && value.high == all.high)) {
        return false;
    }
    switch (comparison) {
    case NDS_LESS: *passing = (interval){all.low, value.low - 1}; break;
    case NDS_LESS_EQUAL: *passing = (interval){all.low, value.high}; break;
    case NDS_GREATER: *passing = (interval){value.high + 1, all.high}; break;
    case NDS_GREATER_EQUAL: *passing = (interval){value.low, all.high}; break;
    default: *passing = value;
    }
    return true;
}

static nds_key_range range_for(const nds_array *array, nds_comparison comparison,
                               const char *value) {
    key_layout by = layout_for(array->kind, array->itemsize, value);
    bool negated = comparison == NDS_NOT_EQUAL;
    interval passing;
    if (!passing_keys(&by, comparison, &passing)) {
        return (nds_key_range){.span = UINT64_MAX, .outside = !negated};
    }
    return (nds_key_range){.low = (uint64_t)passing.low ^ by.bias,
                           .span = (uint64_t)passing.high - (uint64_t)passing.low,
                           .mirrors = by.is_float && passing.low < 0,
                           .outside = negated};
}

static int64_t pack_passing(const void *range, uint64_t *words, const char *items, int64_t n,
                            int64_t width) {
    return NDS_SIMD(compare)->pack_in_range(words, items, n, range, width);
}

nds_status nds_hits_compare(const nds_array *array, nds_comparison comparison, const void *value,
                            nds_hits **hits, nds_fault *fault) {
    NDS_REQUIRE(nds_is_ordered(array), "array is not valid, or its kind has no order");
    NDS_REQUIRE((unsigned)comparison <= NDS_NOT_EQUAL, "comparison is not an nds_comparison");
    NDS_REQUIRE(value && hits, "value or hits is NULL");
    nds_key_range range = range_for(array, comparison, value);
    return nds_scan(array, (nds_item_test){pack_passing, &range, true}, INT64_MAX, hits);
}
