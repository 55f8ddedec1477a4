/* The shuffles of docs/format.md. Beyond short lanes, the kernels move contiguous *carriers* of 4
 * or 8 bytes. Other items are first loaded into carriers, and stored from them afterwards. Whole
 * slices are gathered by a shuffle of their positions. */
#include "cuda/shuffle.h"

#include <algorithm>
#include <functional>

#include "cuda/fisher_yates.cuh"
#include "cuda/gather.cuh"
#include "cuda/sort.cuh"

namespace nds {
namespace {

/* Without items, each carrier gets its address. */
template <class Carrier> struct Load {
    Addressed in;
    int64_t width, origin;
    Carrier *carriers;

    NDS_DEVICE void operator()(int64_t i) const {
        carriers[i] = static_cast<Carrier>(in.data ? load(in(origin + i), width) : origin + i);
    }
};

template <class Carrier> struct Store {
    Addressed out;
    int64_t width, origin;
    const Carrier *carriers;

    NDS_DEVICE void operator()(int64_t i) const {
        char *item = out(origin + i);
        switch (width) {
        case 1: return store_as(item, static_cast<uint8_t>(carriers[i]));
        case 2: return store_as(item, static_cast<uint16_t>(carriers[i]));
        default: return store_as(item, carriers[i]);
        }
    }
};

/* Numbers the buckets of some lanes in order. A thread labels the eight addresses of one block. */
struct DrawLabels {
    nds_stream stream;
    int64_t origin, count;
    Divisor length;
    int bits;
    uint16_t *buckets;

    NDS_DEVICE void operator()(int64_t block) const {
        Pack<u32> words = words_of(stream, (origin >> 3) + block, NDS_FOR_LABELS);
        int64_t first = 8 * block - (origin & 7), lane = nds_max(first, 0);
        /* The first of these addresses, if any, that is in the next lane. */
        int64_t left = static_cast<int64_t>(length.by.value) - length.peel(lane);
        int next_lane = static_cast<int>(nds_min(left, 8));
        auto drawn = Pack<uint16_t>::of([&](int j) {
            u32 label = (words[j / 2] >> j % 2 * 16 & 0xFFFF) >> (16 - bits);
            return static_cast<uint16_t>((static_cast<u32>(lane) + (j >= next_lane)) << bits |
                                         label);
        });
        if (!(origin & 7) && first + 8 <= count) {
            return store_as(buckets + first, drawn);
        }
        NDS_UNROLL
        for (int j = 0; j < 8; j++) {
            if (first + j >= 0 && first + j < count) {
                buckets[first + j] = drawn[j];
            }
        }
    }
};

struct FindStarts {
    const uint16_t *buckets;
    int64_t count, *starts;

    NDS_DEVICE void operator()(int64_t bucket) const {
        int64_t low = 0;
        for (int64_t high = count; low < high;) {
            int64_t middle = (low + high) >> 1;
            buckets[middle] < bucket ? low = middle + 1 : high = middle;
        }
        starts[bucket] = low;
    }
};

/* Lanes of items of 1, 2, 4 or 8 bytes. */
struct Job {
    nds_stream stream;
    int64_t length, width;
    Addressed in, out;
    std::function<void(void *)> use = {}; /* gets the shuffled carriers, if there is no `out` */
};

/* Shuffles the `count` items from `origin` on, which are whole lanes. */
template <class Carrier>
void shuffle_carriers(System &system, const Job &job, int64_t origin, int64_t count) {
    auto as_carriers = [&](const Addressed &items) {
        bool fits =
            items.data && job.width == sizeof(Carrier) && items.layout.is_contiguous(job.width);
        return fits ? reinterpret_cast<Carrier *>(items.data) + origin : nullptr;
    };
    int bits = nds_label_bits(job.length);
    int64_t lanes = count / job.length, *starts;
    bool by_chains = !bits && job.length > 4 * CHUNK && lanes < 32;
    Carrier *in = as_carriers(job.in), *out = as_carriers(job.out), *loaded, *built;
    int *chains;
    Step *steps;
    Sort<uint16_t, Carrier> sort(system, bits ? count : 0,
                                 bits + nds_ceil_log2(static_cast<uint64_t>(lanes)));
    Scratch scratch(system, sort.rooms(),
                    {{loaded, in || bits ? 0 : count},
                     {built, out || bits ? 0 : count},
                     {starts, bits ? (lanes << bits) + 1 : 0},
                     {chains, by_chains ? count : 0},
                     {steps, by_chains ? count : 0}});
    if (bits && in) {
        system.copy_bytes(sort.values, in, count * job.width);
    } else if (!in) {
        in = bits ? sort.values : loaded;
        for_each(system, count, Load<Carrier>{job.in, job.width, origin, in});
    }
    if (bits) {
        for_each(
            system, nds_ceil_div((origin & 7) + count, 8),
            DrawLabels{job.stream, origin, count, Divisor(job.length, count), bits, sort.keys});
        sort.run();
        for_each(system, (lanes << bits) + 1, FindStarts{sort.keys, count, starts});
        in = sort.values, built = sort.spare_values;
    }
    if (by_chains) {
        system.set_bytes(chains, 0xFF, count * sizeof *chains);
        for_each(system, count, LinkStep{job.stream, Divisor(job.length, count), chains, steps});
        for_each(system, count, FollowChains<Carrier>{chains, steps, in, out ? out : built});
    } else {
        system.launch(shuffle_in_chunks<Carrier>, lanes << bits, CHUNK_THREADS, job.stream, origin,
                      job.length, starts, in, out ? out : built);
    }
    if (!job.out.data) {
        job.use(built);
    } else if (!out) {
        for_each(system, count, Store<Carrier>{job.out, job.width, origin, built});
    }
}

template <int SPAN> void shuffle_by_warps(System &system, const Job &job) {
    auto kernel = job.width == 1   ? shuffle_short<uint8_t, SPAN>
                  : job.width == 2 ? shuffle_short<uint16_t, SPAN>
                  : job.width == 4 ? shuffle_short<u32, SPAN>
                                   : shuffle_short<u64, SPAN>;
    system.launch(kernel,
                  nds_ceil_div(job.stream.total, SPAN / job.length * job.length * SPAN_WARPS),
                  32 * SPAN_WARPS, job.stream, static_cast<u32>(job.length), job.in, job.out);
}

void shuffle_lanes(System &system, const Job &job) {
    int64_t total = job.stream.total;
    if (job.in.data && job.length <= SHORT_SPAN) {
        return shuffle_by_warps<SHORT_SPAN>(system, job);
    }
    /* A block for each lane is sooner done only if all the blocks run at once. */
    if (job.in.data && job.length <= LONG_SPAN && total / job.length > 2 * system.processors()) {
        return shuffle_by_warps<LONG_SPAN>(system, job);
    }
    /* Long lanes go in batches whose buckets can be numbered in 16 bits. */
    int bits = nds_label_bits(job.length);
    int64_t batch = bits ? job.length << (16 - bits) : total;
    for (int64_t origin = 0; origin < total; origin += batch) {
        (job.width == 8
             ? shuffle_carriers<u64>
             : shuffle_carriers<u32>)(system, job, origin, nds_min(batch, total - origin));
    }
}

/* The lanes run along the last of the arrays' axes. An item of 16 bytes moves as two halves. */
void shuffle_items(System &system, uint64_t key, int64_t length, const nds_array &array,
                   const nds_array &out) {
    for (int64_t part = 0; part < array.itemsize; part += 8) {
        Job job{{key, size_of(&array)},
                length,
                nds_min(array.itemsize, 8),
                {array.data + part, Layout(&array)},
                {out.data + part, Layout(&out)}};
        shuffle_lanes(system, job);
    }
}

nds_array with_last(nds_array array, int axis) {
    std::rotate(array.shape + axis, array.shape + axis + 1, array.shape + array.ndim);
    std::rotate(array.strides + axis, array.strides + axis + 1, array.strides + array.ndim);
    return array;
}

} // namespace
} // namespace nds

using namespace nds;

nds_status nds_cuda_shuffle(nds_cuda_call *call, const nds_array *array, nds_axes axes,
                            uint64_t key, const nds_array *out) {
    return guarded(call, [&](System &system) {
        if (size_of(array) == 0) {
            return;
        }
        int64_t length = size_of(array, axis_bits(axes.first, axes.first + axes.count));
        nds_array items = *array, results = *out;
        widen_items(items.ndim - axes.first - axes.count, items, results);
        int64_t bits = bits_of(items.data) | bits_of(results.data) | Layout(&items).step_bits();
        if (size_of(&items) == length && 8 % items.itemsize == 0 && bits % items.itemsize == 0) {
            return shuffle_items(system, key, length, items, results);
        }
        nds_array order = index_vector(length, length <= INT32_MAX ? 4 : 8);
        auto gather = [&](void *positions) {
            order.data = static_cast<char *>(positions);
            take(system, array, axes, &order, NDS_CLIP, out);
        };
        Addressed none{nullptr, Layout(&order)};
        shuffle_lanes(system, Job{{key, length}, length, order.itemsize, none, none, gather});
    });
}

nds_status nds_cuda_permuted(nds_cuda_call *call, const nds_array *array, int axis, uint64_t key,
                             const nds_array *out) {
    return guarded(call, [&](System &system) {
        if (size_of(array) > 0) {
            shuffle_items(system, key, array->shape[axis], with_last(*array, axis),
                          with_last(*out, axis));
        }
    });
}
