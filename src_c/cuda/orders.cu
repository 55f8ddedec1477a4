/* The order of docs/shuffle.md, with no serial loop. All lanes are handled at once, so a position
 * here is its address.
 *
 * The partners of Fisher-Yates do not depend on the data. Step p brings item p to its partner's
 * place, so that place ends with the item of the last step to pick it. A place that no step picks
 * keeps what its own step took from its partner: the item of the step before that picked the same
 * partner, or failing that, what the partner's own step left there. Such chains are short. */
#include <thrust/binary_search.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>

#include "cuda/layout.cuh"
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
    NDS_ANYWHERE Number operator()(int64_t address) const {
        uint32_t word = nds_word(lanes.stream, address / 2, 0, NDS_FOR_LABELS);
        uint32_t label = (word >> address % 2 * 16 & 0xFFFF) >> (16 - lanes.label_bits);
        lanes.length.peel(address);
        return static_cast<Number>(address << lanes.label_bits | label);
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
    Scratch<Number> keys(system.allocator, total),
        sorted_items(system.allocator, buckets ? total : 0),
        bucket_starts(system.allocator, buckets);
    Number *first = keys.get(), *end = first + total;
    if (buckets) {
        thrust::counting_iterator<Number> numbers(0);
        thrust::tabulate(system.policy(), first, end, BucketOf<Number>{lanes});
        thrust::sequence(system.policy(), sorted_items.get(), sorted_items.get() + total);
        thrust::stable_sort_by_key(system.policy(), first, end, sorted_items.get());
        thrust::lower_bound(system.policy(), first, end, numbers, numbers + buckets,
                            bucket_starts.get());
    }
    Scratch<Number> partners(system.allocator, total), steps(system.allocator, total),
        last_to_pick(system.allocator, total);
    for_each(system, total,
             DrawPartner<Number>{lanes, bucket_starts.get(), first, partners.get(), steps.get(),
                                 last_to_pick.get()});
    thrust::stable_sort_by_key(system.policy(), first, end, steps.get());
    Scratch<Number> step_before(system.allocator, total);
    for_each(system, total,
             LinkSteps<Number>{first, steps.get(), last_to_pick.get(), step_before.get(), total});
    for_each(system, total,
             WriteSource<Number>{lanes, partners.get(), last_to_pick.get(), step_before.get(),
                                 sorted_items.get(), out->data, out->itemsize});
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
