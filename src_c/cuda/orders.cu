/* The order of docs/shuffle.md, with no serial loop. All lanes are handled at once, so a position
 * here is its address.
 *
 * The partners of Fisher-Yates do not depend on the data. Step p brings item p to its partner's
 * place, so that place ends with the item of the last step to pick it. A place that no step picks
 * keeps what its own step took from its partner: the item of the step before that picked the same
 * partner, or failing that, what the partner's own step left there. Such chains are short. */
#include "cuda/layout.cuh"
#include "cuda/shuffle.h"
#include "cuda/sort.cuh"
#include "shuffle/format.h"

namespace nds {
namespace {

constexpr int NONE = -1;

struct Lanes {
    nds_stream stream;
    Divisor length;
    int label_bits;
};

/* The buckets of all lanes are numbered in order. */
template <class Number> struct BucketOf {
    Lanes lanes;
    Number *keys, *items;
    NDS_ANYWHERE void operator()(int64_t address) const {
        int64_t lane = address;
        uint32_t word = nds_word(lanes.stream, address / 2, 0, NDS_FOR_LABELS);
        uint32_t label = (word >> address % 2 * 16 & 0xFFFF) >> (16 - lanes.label_bits);
        lanes.length.peel(lane);
        keys[address] = static_cast<Number>(lane << lanes.label_bits | label);
        items[address] = static_cast<Number>(address);
    }
};

template <class Number> struct FindStarts {
    const Number *keys;
    Number *starts;
    NDS_ANYWHERE void operator()(int64_t i) const {
        if (i == 0 || keys[i - 1] != keys[i]) {
            starts[keys[i]] = static_cast<Number>(i);
        }
    }
};

template <class Number> struct DrawPartner {
    Lanes lanes;
    const Number *bucket_starts;
    Number *keys; /* sorted buckets, replaced by partners */
    Number *partners, *steps, *last_to_pick;
    NDS_ANYWHERE void operator()(int64_t address) const {
        int64_t lane = address;
        int64_t earlier =
            lanes.label_bits ? address - bucket_starts[keys[address]] : lanes.length.peel(lane);
        uint32_t word = nds_word(lanes.stream, address, 0, NDS_FOR_PARTNERS);
        uint32_t draw =
            nds_finish_draw(lanes.stream, address, word, static_cast<uint32_t>(earlier + 1));
        keys[address] = partners[address] = static_cast<Number>(address - earlier + draw);
        steps[address] = static_cast<Number>(address);
        last_to_pick[address] = NONE;
    }
};

/* Reads the steps, sorted by partner. */
template <class Number> struct LinkSteps {
    const Number *keys, *steps;
    Number *last_to_pick, *step_before;
    int64_t total;
    NDS_ANYWHERE void operator()(int64_t i) const {
        step_before[steps[i]] = i > 0 && keys[i - 1] == keys[i] ? steps[i - 1] : NONE;
        if (i + 1 == total || keys[i + 1] != keys[i]) {
            last_to_pick[keys[i]] = steps[i];
        }
    }
};

template <class Number> struct WriteSource {
    Lanes lanes;
    const Number *partners, *last_to_pick, *step_before, *sorted_items;
    char *out;
    int64_t width;
    NDS_ANYWHERE void operator()(int64_t place) const {
        int64_t item = last_to_pick[place];
        for (int64_t step = place; item == NONE; step = partners[step]) {
            item = step_before[step];
        }
        item = lanes.label_bits ? sorted_items[item] : item;
        store_index(out + place * width, lanes.length.peel(item), width);
    }
};

template <class Number> void write_orders(System &system, uint64_t key, const nds_array *out) {
    int64_t total = size_of(out), length = out->shape[out->ndim - 1];
    Lanes lanes{{key, total}, Divisor(length, total), nds_label_bits(length)};
    int64_t buckets = lanes.label_bits ? total / length << lanes.label_bits : 0;
    using Bits = std::make_unsigned_t<std::conditional_t<sizeof(Number) == 4, int, long long>>;
    Sort<Bits, Bits> sort(system, total, 8 * sizeof(Number));
    Number *sorted_items, *bucket_starts, *partners, *last_to_pick, *step_before;
    Scratch scratch(system, sort.rooms(),
                    {{sorted_items, buckets ? total : 0},
                     {bucket_starts, buckets},
                     {partners, total},
                     {last_to_pick, total},
                     {step_before, total}});
    auto keys = [&] { return reinterpret_cast<Number *>(sort.keys); };
    auto steps = [&] { return reinterpret_cast<Number *>(sort.values); };
    if (buckets) {
        for_each(system, total, BucketOf<Number>{lanes, keys(), steps()});
        sort.run();
        system.copy_bytes(sorted_items, steps(), total * sizeof(Number));
        for_each(system, total, FindStarts<Number>{keys(), bucket_starts});
    }
    for_each(system, total,
             DrawPartner<Number>{lanes, bucket_starts, keys(), partners, steps(), last_to_pick});
    sort.run();
    for_each(system, total, LinkSteps<Number>{keys(), steps(), last_to_pick, step_before, total});
    for_each(system, total,
             WriteSource<Number>{lanes, partners, last_to_pick, step_before, sorted_items,
                                 out->data, out->itemsize});
}

} // namespace
} // namespace nds

using namespace nds;

nds_status nds_cuda_orders(nds_cuda_call *call, uint64_t key, const nds_array *out) {
    return guarded(call, [&](System &system) {
        (size_of(out) <= INT32_MAX ? write_orders<int32_t> : write_orders<int64_t>)(system, key,
                                                                                    out);
    });
}
