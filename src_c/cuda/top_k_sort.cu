/* top_k for any k and any dtype. All items are sorted, stably, by one word of their key after
 * another, and last by their lane. */
#include "cuda/sort.cuh"
#include "cuda/top_k.cuh"

namespace nds {
namespace {

/* Gives each item, in the order so far, the bits of its key from `shift` on. */
template <class Rank, class Word> struct WordOfKey {
    Lanes lanes;
    Divisor length;
    Rank key_of;
    int shift;
    Word *words, *numbers;

    NDS_DEVICE void operator()(int64_t i) const {
        using Item = typename Rank::Item;
        if (shift == 0) {
            numbers[i] = static_cast<Word>(i);
        }
        int64_t lane = numbers[i], position = length.peel(lane);
        auto key = key_of(load_as<Item>(lanes.start_of(lane) + lanes.items(position)));
        auto sign = ~(KeyLimits<decltype(key)>::HIGHEST >> 8 * (sizeof key - sizeof(Item)));
        words[i] = static_cast<Word>((key ^ sign) >> shift);
    }
};

template <class Word> struct LaneOf {
    Divisor length;
    Word *words, *numbers;

    NDS_DEVICE void operator()(int64_t i) const {
        int64_t lane = numbers[i];
        length.peel(lane);
        words[i] = static_cast<Word>(lane);
    }
};

template <class Item, class Word> struct WriteFirst {
    Lanes lanes;
    Winners winners;
    Divisor k;
    const Word *numbers;

    NDS_DEVICE void operator()(int64_t lane) const {
        int64_t place = k.peel(lane), origin = lane * lanes.items.size;
        winners.write<Item>(lanes, lane, place, numbers[origin + place] - origin);
    }
};

template <class Word, class Rank>
void sort_all(System &system, const Rank &ranker, const Lanes &lanes, const Winners &winners) {
    constexpr int WORD_BITS = 8 * sizeof(Word), KEY_BITS = 8 * sizeof(typename Rank::Item);
    int64_t count = lanes.starts.size, total = count * lanes.items.size;
    Divisor length(lanes.items.size, total);
    Sort<Word, Word> sort(system, total, WORD_BITS);
    Scratch scratch(system, sort.rooms());
    for (int shift = 0; shift < KEY_BITS; shift += WORD_BITS) {
        for_each(system, total,
                 WordOfKey<Rank, Word>{lanes, length, ranker, shift, sort.keys, sort.values});
        sort.run(std::min(KEY_BITS, WORD_BITS));
    }
    if (count > 1) {
        for_each(system, total, LaneOf<Word>{length, sort.keys, sort.values});
        sort.run(nds_ceil_log2(static_cast<uint64_t>(count)));
    }
    for_each(system, count * winners.k,
             WriteFirst<typename Rank::Item, Word>{lanes, winners, Divisor(winners.k, total),
                                                   sort.values});
}

} // namespace

void top_k_by_sorting(System &system, const nds_array *array, unsigned options, const Lanes &lanes,
                      const Winners &winners) {
    by_ranker(array, options, [&](auto ranker) {
        if (size_of(array) <= UINT32_MAX) {
            sort_all<u32>(system, ranker, lanes, winners);
        } else {
            sort_all<u64>(system, ranker, lanes, winners);
        }
    });
}

} // namespace nds
