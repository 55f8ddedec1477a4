/* Reductions over any axes. Some threads, its *workers*, share each slice and take its items in
 * turn. A block merges the results of its workers, and a second launch those of a slice's blocks.
 * No merge depends on the order of its values. */
#include <algorithm>
#include <numeric>

#include "cuda/find.h"
#include "cuda/numbers.cuh"
#include "cuda/ranker.cuh"

namespace nds {
namespace {

struct Counts {
    using Value = int64_t;

    static NDS_DEVICE Value none() {
        return 0;
    }
    static NDS_DEVICE Value merge(Value a, Value b) {
        return a + b;
    }
    NDS_DEVICE int64_t answer(Value value) const {
        return value;
    }
};

template <class Bits> struct Count {
    using Item = Bits;
    using Merger = Counts;
    static constexpr bool HAS_POSITIONS = false;
    uint64_t truth;

    NDS_DEVICE void add(int64_t &count, Item item, const Layout &, int64_t) const {
        count += is_nonzero(item, truth);
    }
    template <int N, class Items>
    NDS_DEVICE void add_run(int64_t &count, const Items &items, int64_t, u32) const {
        int hits = 0;
        NDS_UNROLL
        for (int j = 0; j < N; j++) {
            hits += is_nonzero(items[j], truth);
        }
        count += hits;
    }
};

template <class Key> struct Bests {
    struct Value {
        Key key;
        int64_t position;
    };

    /* If no item beats this, all have its key, and the first of them is the answer. */
    static NDS_DEVICE Value none() {
        return {KeyLimits<Key>::HIGHEST, 0};
    }
    static NDS_DEVICE Value merge(Value a, Value b) {
        bool is_first = a.key < b.key || (a.key == b.key && a.position < b.position);
        return {is_first ? a.key : b.key, is_first ? a.position : b.position};
    }
    NDS_DEVICE int64_t answer(Value value) const {
        if (!skips || value.key != skipped_key) {
            return value.position;
        }
        if (found_empty) {
            *found_empty = 1;
        }
        return empty;
    }

    bool skips;
    Key skipped_key;
    int64_t empty, *found_empty;
};

template <class Rank> struct Search {
    using Item = typename Rank::Item;
    using Key = typename Rank::Key;
    using Merger = Bests<Key>;
    using Value = typename Merger::Value;
    static constexpr bool HAS_POSITIONS = true;
    Rank key_of;

    NDS_DEVICE void add(Value &best, Item item, const Layout &positions, int64_t i) const {
        if (Key key = key_of(item); key <= best.key) {
            best = Merger::merge(best, {key, positions(i)});
        }
    }
    /* Item `j` has the position `first + j * step`. A thread's runs come in rising order. */
    template <int N, class Items>
    NDS_DEVICE void add_run(Value &best, const Items &items, int64_t first, u32 step) const {
        int place = -1;
        NDS_UNROLL
        for (int j = 0; j < N; j++) {
            Key key = key_of(items[j]);
            place = key < best.key ? j : place;
            best.key = key < best.key ? key : best.key;
        }
        best.position = place < 0 ? best.position : first + place * step;
    }
};

/* The slices and their items are both visited in the order of memory. */
struct Slices {
    const char *data;
    Layout starts, items;
    Layout results, positions; /* where those stand in C order */
};

/* A block has 2**slice_bits slices, and 2**worker_bits workers for each. Neighbouring threads have
 * neighbouring slices if `across`, and otherwise neighbouring items. */
struct Grid {
    static constexpr int BLOCK_BITS = 8, WARP_BITS = 5, FEWEST_LOADS = 4;
    static_assert(THREADS == 1 << BLOCK_BITS);

    /* Reading a slice takes so many `loads`. */
    Grid(int64_t slices, int64_t loads, bool across, int64_t wanted_blocks)
        : slices(slices), across(across) {
        auto bits_for = [](int64_t count, int64_t each) {
            return nds_ceil_log2(static_cast<uint64_t>(nds_ceil_div(count, each)));
        };
        /* There are workers to fill the device, if each has enough to do. A warp reads neighbours.
         */
        int to_fill = bits_for(wanted_blocks * THREADS, slices);
        int wanted = across
                         ? std::min(to_fill, BLOCK_BITS - std::min(WARP_BITS, bits_for(slices, 1)))
                         : std::clamp(to_fill, WARP_BITS, BLOCK_BITS);
        worker_bits = std::min(wanted, bits_for(loads, FEWEST_LOADS));
        slice_bits = BLOCK_BITS - worker_bits;
        rows = nds_ceil_div(slices, 1 << slice_bits);
        parts = nds_clamp(wanted_blocks / rows, 1,
                          nds_ceil_div(loads, 2 * FEWEST_LOADS << worker_bits));
    }

    int64_t slices;
    bool across;
    int slice_bits, worker_bits;
    u32 rows, parts; /* a block has one part of one row of slices */
};

struct Worker {
    NDS_DEVICE explicit Worker(const Grid &grid)
        : part(blockIdx.x / grid.rows),
          in_block(grid.across ? threadIdx.x >> grid.slice_bits
                               : threadIdx.x & ((1 << grid.worker_bits) - 1)),
          number(part << grid.worker_bits | in_block), count(grid.parts << grid.worker_bits),
          slice(int64_t{blockIdx.x % grid.rows} << grid.slice_bits |
                (grid.across ? threadIdx.x & ((1 << grid.slice_bits) - 1)
                             : threadIdx.x >> grid.worker_bits)) {}

    u32 part, in_block, number, count;
    int64_t slice;
};

/* Where the merged value of a block's workers goes. */
template <class Merger> struct Outcome {
    using Value = typename Merger::Value;

    NDS_DEVICE void merge(Value value, const Grid &grid, const Worker &worker,
                          const Layout &results) const {
        __shared__ Value values[THREADS];
        for (u32 half = 1 << grid.worker_bits >> 1; half; half /= 2) {
            if (worker.in_block >= half && worker.in_block < 2 * half) {
                values[threadIdx.x] = value;
            }
            __syncthreads();
            if (worker.in_block < half) {
                value = Merger::merge(
                    value, values[threadIdx.x + (half << (grid.across ? grid.slice_bits : 0))]);
            }
        }
        if (worker.in_block == 0 && worker.slice < grid.slices) {
            if (grid.parts > 1) {
                partials[worker.slice * grid.parts + worker.part] = value;
            } else {
                out[results(worker.slice)] = merger.answer(value);
            }
        }
    }

    Merger merger;
    Value *partials;
    int64_t *out;
};

/* With `is_packed`, the items of a slice are contiguous, and only its ends are read one by one. */
template <class Reducer>
__global__ void fold_items(const __grid_constant__ Slices slices, Grid grid, bool is_packed,
                           Reducer reducer, Outcome<typename Reducer::Merger> outcome) {
    using Item = typename Reducer::Item;
    constexpr int N = Pack<Item>::COUNT, IN_FLIGHT = 4;
    Worker worker(grid);
    auto value = Reducer::Merger::none();
    if (worker.slice < grid.slices) {
        const char *data = slices.data + slices.starts(worker.slice);
        int64_t length = slices.items.size, head = length, packed = 0;
        if (is_packed) {
            head = nds_min(-reinterpret_cast<uintptr_t>(data) % 16 / sizeof(Item), length);
            packed = (length - head) / N * N;
        }
        int64_t step = int64_t{worker.count} * N;
        NDS_KEEP_LOOP
        for (int64_t first = head + worker.number * N; first < head + packed;
             first += IN_FLIGHT * step) {
            Pack<Item> held[IN_FLIGHT] = {};
            NDS_UNROLL
            for (int j = 0; j < IN_FLIGHT; j++) {
                if (int64_t i = first + j * step; i < head + packed) {
                    held[j] = load_as<Pack<Item>>(data + i * sizeof(Item));
                }
            }
            NDS_UNROLL
            for (int j = 0; j < IN_FLIGHT; j++) {
                if (int64_t i = first + j * step; i < head + packed) {
                    reducer.template add_run<N>(value, held[j], i, 1);
                }
            }
        }
        constexpr int SINGLES = sizeof(Item) < 8 ? 8 : 4;
        int64_t first = worker.number;
        /* Whole runs down a column need no layout and no checks. */
        if (!is_packed && !slices.items.inner &&
            (!Reducer::HAS_POSITIONS ||
             (!slices.positions.inner && slices.positions.outer_step == 1))) {
            NDS_KEEP_LOOP
            for (; first + (SINGLES - 1) * worker.count < length; first += SINGLES * worker.count) {
                Item held[SINGLES];
                int64_t offset = first * slices.items.outer_step;
                NDS_UNROLL
                for (int j = 0; j < SINGLES; j++) {
                    held[j] = load_as<Item>(data + offset);
                    offset += worker.count * slices.items.outer_step;
                }
                reducer.template add_run<SINGLES>(value, held, first, worker.count);
            }
        }
        NDS_KEEP_LOOP
        for (; first < length - packed; first += SINGLES * worker.count) {
            Item held[SINGLES] = {};
            auto each_item = [&](auto body) {
                NDS_UNROLL
                for (int j = 0; j < SINGLES; j++) {
                    if (int64_t i = first + j * worker.count; i < length - packed) {
                        body(held[j], i < head ? i : i + packed);
                    }
                }
            };
            slices.items.specialize([&](const auto &offset_of) {
                each_item(
                    [&](Item &item, int64_t i) { item = load_as<Item>(data + offset_of(i)); });
            });
            each_item([&](Item item, int64_t i) { reducer.add(value, item, slices.positions, i); });
        }
    }
    outcome.merge(value, grid, worker, slices.results);
}

template <class Merger>
__global__ void fold_partials(Grid grid, int64_t parts, const __grid_constant__ Layout results,
                              Outcome<Merger> outcome) {
    Worker worker(grid);
    auto value = Merger::none();
    NDS_UNROLL_BY(4)
    for (int64_t i = worker.number; i < (worker.slice < grid.slices ? parts : 0);
         i += worker.count) {
        value = Merger::merge(value, outcome.partials[worker.slice * parts + i]);
    }
    outcome.merge(value, grid, worker, results);
}

Slices in_memory_order(const nds_array *array, uint64_t reduced) {
    int order[NDS_MAX_DIMS];
    int64_t weights[NDS_MAX_DIMS], sizes[2] = {1, 1};
    for (int axis = array->ndim - 1; axis >= 0; axis--) {
        weights[axis] = sizes[reduced >> axis & 1];
        sizes[reduced >> axis & 1] *= array->shape[axis];
    }
    std::iota(order, order + array->ndim, 0);
    /* A broadcast axis goes outermost. */
    auto reach = [&](int axis) { return static_cast<uint64_t>(nds_abs(array->strides[axis]) - 1); };
    std::sort(order, order + array->ndim,
              [&](int a, int b) { return reach(a) == reach(b) ? a < b : reach(a) > reach(b); });
    nds_array items = *array, places = *array;
    uint64_t within = 0;
    for (int axis = 0; axis < array->ndim; axis++) {
        items.shape[axis] = places.shape[axis] = array->shape[order[axis]];
        items.strides[axis] = array->strides[order[axis]];
        places.strides[axis] = weights[order[axis]];
        within |= (reduced >> order[axis] & 1) << axis;
    }
    return {array->data, Layout(&items, ~within), Layout(&items, within), Layout(&places, ~within),
            Layout(&places, within)};
}

/* There must be items. */
template <class Reducer>
void reduce(System &system, const nds_array *array, uint64_t reduced, const Reducer &reducer,
            const typename Reducer::Merger &merger, const nds_array *out) {
    using Merger = typename Reducer::Merger;
    using Wide = Pack<typename Reducer::Item>;
    Slices slices = in_memory_order(array, reduced);
    int64_t count = slices.starts.size, length = slices.items.size, width = array->itemsize;
    bool is_packed = slices.items.is_contiguous(width) && length >= 2 * Wide::COUNT &&
                     (!Reducer::HAS_POSITIONS || slices.positions.is_contiguous(1)) &&
                     (bits_of(array->data) | slices.starts.step_bits()) % width == 0;
    int64_t wanted_blocks = 16 * system.processors();
    Grid grid(count, is_packed ? length / Wide::COUNT : length,
              slices.starts.smallest_step() < slices.items.smallest_step(), wanted_blocks);
    Outcome<Merger> outcome{merger, nullptr, reinterpret_cast<int64_t *>(out->data)};
    Scratch scratch(system, {{outcome.partials, grid.parts > 1 ? count * grid.parts : 0}});
    system.launch(fold_items<Reducer>, int64_t{grid.rows} * grid.parts, THREADS, slices, grid,
                  is_packed, reducer, outcome);
    if (grid.parts > 1) {
        Grid last(count, grid.parts, false, wanted_blocks);
        last.parts = 1;
        system.launch(fold_partials<Merger>, last.rows, THREADS, last, grid.parts, slices.results,
                      outcome);
    }
}

} // namespace
} // namespace nds

using namespace nds;

nds_status nds_cuda_count_nonzero(nds_cuda_call *call, const nds_array *array, uint64_t reduced,
                                  const nds_array *out) {
    return guarded(call, [&](System &system) {
        if (size_of(array) == 0) {
            return system.set_bytes(out->data, 0, size_of(out) * out->itemsize);
        }
        by_width(array->itemsize, [&](auto item) {
            reduce(system, array, reduced, Count<decltype(item)>{Truth(array).bits}, {}, out);
        });
    });
}

nds_status nds_cuda_arg_extremum(nds_cuda_call *call, const nds_array *array, uint64_t reduced,
                                 unsigned options, int64_t empty, bool *has_empty,
                                 const nds_array *out) {
    return guarded(call, [&](System &system) {
        bool is_any_empty = size_of(array) == 0 && size_of(out) > 0;
        if (size_of(array) == 0) {
            fill(system, Operand({&empty, true}, sizeof empty), out);
        } else {
            by_ranker(array, options, [&](auto ranker) {
                int64_t *found_empty = has_empty && ranker.by.skips ? system.mailbox() : nullptr;
                reduce(system, array, reduced, Search<decltype(ranker)>{ranker},
                       {ranker.by.skips, ranker.skipped_key(), empty, found_empty}, out);
                if (found_empty) {
                    system.wait();
                    is_any_empty = *found_empty;
                }
            });
        }
        if (has_empty) {
            *has_empty = is_any_empty;
        }
    });
}
