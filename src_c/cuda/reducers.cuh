/* What `combine` merges for counts, sums of integers, and searches. */
#pragma once

#include "cuda/writes.cuh"

namespace nds {

struct Count : ByAdding {
    using Part = u32;
    static constexpr int PARTS = 1;

    bool reads_values() const {
        return false;
    }
    template <bool> NDS_DEVICE void split(const Write &, Part *parts) const {
        parts[0] = 1;
    }
};

/* It wraps, as NumPy's does. With no type of values, it is a count that needs more than 32 bits. */
struct IntegerSum : ByAdding {
    using Part = u64;
    static constexpr int PARTS = 1;

    bool reads_values() const {
        return values.width != 0;
    }
    template <bool IS_GENERAL> NDS_DEVICE void split(const Write &write, Part *parts) const {
        parts[0] = values.width ? values.integer(write.value) : 1;
        if (IS_GENERAL && weights.width) {
            parts[0] *= weights.integer(write.weight);
        }
    }
    Number values, weights;
};

/* The first or last position, where 32 bits hold it. */
struct End : ByGreatest {
    using Part = u32;
    static constexpr int PARTS = 1;

    bool reads_values() const {
        return false;
    }
    template <bool> NDS_DEVICE void split(const Write &write, Part *parts) const {
        parts[0] = static_cast<u32>(is_last ? write.position + 1 : ~write.position);
    }
    bool is_last;
};

/* The best write has the greatest sequence of up to three words: its ranks, and then its position.
 * Each pass finds one word, among the writes that have all the earlier ones. A narrow rank shares
 * the position's word. */
struct Search : ByGreatest {
    using Part = u64;
    static constexpr int PARTS = 1;

    bool reads_values() const {
        return ranks > 0 || is_packed;
    }
    template <bool IS_GENERAL> NDS_DEVICE void split(const Write &write, Part *parts) const {
        int64_t first = nds_key_of64(write.value, by), second = 0;
        if (IS_GENERAL && ranks == 2) { /* a NaN in either part ranks the whole */
            second = nds_key_of64(write.imaginary, by);
            if (first == by.nan_key || second == by.nan_key) {
                first = second = by.nan_key;
            }
        }
        u64 place = is_last ? write.position + 1 : ~write.position;
        u64 first_word = first ^ INT64_MAX, second_word = second ^ INT64_MAX;
        if (is_packed) {
            parts[0] = static_cast<u64>(first ^ INT32_MAX) << 32 | static_cast<u32>(place);
        } else if ((pass < 1 || words.at(write.slot, 0) == first_word) &&
                   (pass < 2 || words.at(write.slot, 1) == second_word)) {
            parts[0] = pass == ranks ? place : pass == 0 ? first_word : second_word;
        }
    }

    nds_ranking by;
    bool is_last, is_packed;
    int ranks; /* the words before the position's */
    int pass;
    Table<u64> words;
};

/* A table of either width, for what reads it. */
struct Tally {
    NDS_DEVICE u64 at(int64_t slot) const {
        return narrow ? narrow[slot] : wide[slot];
    }
    u32 *narrow = nullptr;
    u64 *wide = nullptr;
};

} // namespace nds
