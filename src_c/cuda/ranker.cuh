/* The keys of simd/ranking.h, as one signed integer for every dtype. The lowest is the best. */
#pragma once

#include "cuda/items.cuh"
#include "simd/ranking.h"

namespace nds {

template <class Key> struct KeyLimits {
    static constexpr Key HIGHEST = ((Key{1} << (8 * sizeof(Key) - 2)) - 1) * 2 + 1;
};

template <class Bits> struct Ranker {
    using Item = Bits;
    using Key = std::conditional_t<sizeof(Item) == 8, int64_t, int32_t>;

    Ranker(nds_kind kind, unsigned options) : by(nds_ranking_for(kind, sizeof(Item), options)) {}

    NDS_DEVICE Key operator()(Item item) const {
        constexpr nds_key_kind OTHER = sizeof(Item) == 1 ? NDS_KEY_BOOL : NDS_KEY_FLOAT;
        return by.kind == OTHER ? key_as(item, OTHER) : key_as(item, NDS_KEY_INTEGER);
    }
    NDS_DEVICE Key key_as(Item item, nds_key_kind kind) const {
        if constexpr (sizeof(Item) == 8) {
            return nds_key_of64(item, nds_ranking_as(by, kind, 8));
        } else {
            return nds_key_of32(item, nds_ranking_as(by, kind, sizeof(Item)));
        }
    }
    Key skipped_key() const {
        return static_cast<Key>(by.skipped_key);
    }

    nds_ranking by;
};

/* Complex numbers rank by the real part and then the imaginary one, unless either is NaN. */
template <class Part> struct Ranker<Pair<Part>> : Ranker<Part> {
    using Item = Pair<Part>;
    using Key = std::conditional_t<sizeof(Part) == 4, int64_t, __int128>;

    Ranker(nds_kind, unsigned options) : Ranker<Part>(NDS_FLOAT, options) {}

    NDS_DEVICE Key operator()(Item item) const {
        Part real = this->key_as(item.first, NDS_KEY_FLOAT),
             nan = static_cast<Part>(this->by.nan_key);
        Part imaginary = this->key_as(item.second, NDS_KEY_FLOAT);
        return real == nan || imaginary == nan ? join(nan, 0) : join(real, imaginary);
    }
    static NDS_ANYWHERE Key join(Part high, Part low) {
        constexpr Key HALF = Key{1} << (8 * sizeof(Part) - 1);
        return high * (2 * HALF) + (low + HALF);
    }
    Key skipped_key() const {
        return join(Ranker<Part>::skipped_key(), 0);
    }
};

/* Calls `body` with the ranker for an array's items. */
template <class Body> void by_ranker(const nds_array *array, unsigned options, Body body) {
    if (array->kind == NDS_COMPLEX && array->itemsize == 8) {
        return body(Ranker<Pair<int32_t>>(array->kind, options));
    }
    by_width(array->itemsize,
             [&](auto item) { body(Ranker<decltype(item)>(array->kind, options)); });
}

} // namespace nds
