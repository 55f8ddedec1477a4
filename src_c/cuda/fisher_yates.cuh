/* Step 2 of a shuffle in docs/format.md, with no serial loop.
 *
 * Just before step t, a place holds the item of the latest earlier step that picked it. If none
 * did, it holds what its own step took from its partner. All the kernels here apply that one rule:
 * to 32 steps at a time, to 4,096, or to a whole lane. */
#pragma once

#include "cuda/block.cuh"
#include "cuda/items.cuh"
#include "shuffle/format.h"

namespace nds {

/* The words for the four addresses from `4 * block` on. */
NDS_DEVICE Pack<u32> words_of(nds_stream stream, int64_t block, nds_purpose purpose) {
    Pack<u32> words;
    nds_philox_block(words.words, stream.key, static_cast<uint64_t>(block), 0,
                     nds_fourth_counter_word(stream, purpose));
    return words;
}

/* The items of all lanes, by address. */
struct Addressed {
    NDS_DEVICE char *operator()(int64_t address) const {
        return data + layout(address);
    }
    char *data;
    Layout layout;
};

/* Short lanes. A warp takes as many whole ones as fit its span. A place of `order` holds its
 * partner until its own step, which no earlier step disturbs. */
constexpr int SHORT_SPAN = 1024, LONG_SPAN = 4096, SPAN_WARPS = 4;

template <class Item, int SPAN>
__global__ void shuffle_short(nds_stream stream, u32 length, const __grid_constant__ Addressed in,
                              const __grid_constant__ Addressed out) {
    __shared__ uint16_t orders[SPAN_WARPS][SPAN];
    uint16_t *order = orders[threadIdx.x / 32];
    u32 span = SPAN / length * length, thread = threadIdx.x % 32;
    int64_t origin = thread_number() / 32 * span;
    if (origin >= stream.total) {
        return;
    }
    u32 count = static_cast<u32>(nds_min(span, stream.total - origin)),
        reciprocal = ~0u / length + 1;
    u32 lead = origin & 3;
    for (u32 block = thread; 4 * block < lead + count; block += 32) {
        Pack<u32> words = words_of(stream, (origin >> 2) + block, NDS_FOR_PARTNERS);
        NDS_UNROLL
        for (u32 j = 0; j < 4; j++) {
            if (u32 i = 4 * block + j - lead; i < count) {
                u32 earlier = __umulhi(i * reciprocal, length);
                order[i] = static_cast<uint16_t>(
                    i - earlier + nds_finish_draw(stream, origin + i, words[j], earlier + 1));
            }
        }
    }
    __syncwarp();
    for (u32 first = 0, step = thread; first < count; first += 32, step += 32) {
        u32 partner = step < count ? order[step] : step;
        u32 alike = __match_any_sync(WHOLE_WARP, partner), earlier = alike & ((1u << thread) - 1);
        /* A negative item names the thread whose item this will be. */
        int item = earlier           ? first + 31 - __clz(earlier)
                   : partner < first ? order[partner]
                   : partner == step ? step
                                     : ~(partner - first);
        while (__any_sync(WHOLE_WARP, item < 0)) {
            int other = __shfl_sync(WHOLE_WARP, item, ~item);
            item = item < 0 ? other : item;
        }
        if (step < count) {
            order[step] = static_cast<uint16_t>(item);
        }
        __syncwarp();
        if (step < count && alike >> thread == 1) {
            order[partner] = static_cast<uint16_t>(step);
        }
        __syncwarp();
    }
    constexpr u32 IN_FLIGHT = 8;
    NDS_KEEP_LOOP
    for (u32 first = thread; first < count; first += 32 * IN_FLIGHT) {
        Item held[IN_FLIGHT] = {};
        in.layout.specialize([&](const auto &offset_of) {
            NDS_UNROLL
            for (u32 j = 0; j < IN_FLIGHT; j++) {
                if (u32 i = first + 32 * j; i < count) {
                    held[j] = load_as<Item>(in.data + offset_of(origin + order[i]));
                }
            }
        });
        out.layout.specialize([&](const auto &offset_of) {
            NDS_UNROLL
            for (u32 j = 0; j < IN_FLIGHT; j++) {
                if (u32 i = first + 32 * j; i < count) {
                    store_as(out.data + offset_of(origin + i), held[j]);
                }
            }
        });
    }
}

/* Many longer lanes, or with `starts` buckets. A block takes one, and builds it in `out` a chunk of
 * steps at a time. The chunk's steps are found by partner through a hash table with chains. The
 * first of all `items` has the address `origin`. */
constexpr int CHUNK_THREADS = 1024, CHUNK = 4 * CHUNK_THREADS;
constexpr int CHUNK_REGISTERS = 32; /* so that two blocks fit a processor */

template <class Item>
__global__ void __maxnreg__(CHUNK_REGISTERS)
    shuffle_in_chunks(nds_stream stream, int64_t origin, int64_t length, const int64_t *starts,
                      const Item *items, Item *out) {
    __shared__ int chains[CHUNK];
    __shared__ u32 partners[CHUNK];
    __shared__ int16_t next[CHUNK];
    int64_t offset = starts ? starts[blockIdx.x] : blockIdx.x * length;
    /* Steps count from the first address of a block of words. */
    u32 start = (origin + offset) & 3,
        end = start + static_cast<u32>(starts ? starts[blockIdx.x + 1] - offset : length);
    origin += offset - start, items += offset - start, out += offset - start;
    for (u32 first = 0; first < end; first += CHUNK) {
        for (u32 i = threadIdx.x; i < CHUNK; i += CHUNK_THREADS) {
            chains[i] = -1;
        }
        __syncthreads();
        Pack<u32> words = words_of(stream, ((origin + first) >> 2) + threadIdx.x, NDS_FOR_PARTNERS);
        NDS_UNROLL
        for (u32 j = 0; j < 4; j++) {
            if (u32 i = 4 * threadIdx.x + j, step = first + i; step >= start && step < end) {
                partners[i] =
                    start + nds_finish_draw(stream, origin + step, words[j], step - start + 1);
                next[i] = static_cast<int16_t>(
                    atomicExch(&chains[partners[i] % CHUNK], static_cast<int>(i)));
            }
        }
        __syncthreads();
        Item taken[4] = {}, own[4] = {};
        bool is_last[4] = {};
        NDS_UNROLL
        for (u32 j = 0; j < 4; j++) {
            if (int i = j * CHUNK_THREADS + threadIdx.x; first + i >= start && first + i < end) {
                const Item *source = nullptr;
                is_last[j] = true;
                for (int before = i; !source;) {
                    u32 place = partners[before];
                    int latest = place == first + i ? i : -1;
                    for (int other = chains[place % CHUNK]; other >= 0; other = next[other]) {
                        bool alike = partners[other] == place;
                        latest = alike && other < before ? max(latest, other) : latest;
                        is_last[j] &= !(alike && before == i && other > i);
                    }
                    source = latest >= 0     ? items + first + latest
                             : place < first ? out + place
                                             : nullptr;
                    before = static_cast<int>(place - first);
                }
                taken[j] = *source, own[j] = items[first + i];
            }
        }
        NDS_UNROLL
        for (u32 j = 0; j < 4; j++) {
            if (u32 step = first + j * CHUNK_THREADS + threadIdx.x; step >= start && step < end) {
                out[step] = taken[j];
            }
        }
        __syncthreads();
        NDS_UNROLL
        for (u32 j = 0; j < 4; j++) {
            if (is_last[j]) {
                out[partners[j * CHUNK_THREADS + threadIdx.x]] = own[j];
            }
        }
    }
}

/* Too few lanes to fill the device. Each step joins the chain of the place that it picks. */
struct alignas(8) Step {
    int next, partner;
};

struct LinkStep {
    nds_stream stream;
    Divisor length;
    int *chains; /* they start at -1 */
    Step *steps;

    NDS_DEVICE void operator()(int64_t step) const {
        int64_t lane = step, earlier = length.peel(lane);
        u32 word = nds_word(stream, step, 0, NDS_FOR_PARTNERS);
        int partner = static_cast<int>(
            step - earlier + nds_finish_draw(stream, step, word, static_cast<u32>(earlier + 1)));
        steps[step] = {atomicExch(&chains[partner], static_cast<int>(step)), partner};
    }
};

template <class Item> struct FollowChains {
    const int *chains;
    const Step *steps;
    const Item *items;
    Item *out;

    NDS_DEVICE void operator()(int64_t i) const {
        int latest = -1;
        for (int place = static_cast<int>(i), before = INT32_MAX; latest < 0;
             before = place, place = steps[place].partner) {
            for (int step = chains[place]; step >= 0; step = steps[step].next) {
                latest = step < before ? max(latest, step) : latest;
            }
        }
        out[i] = items[latest];
    }
};

} // namespace nds
