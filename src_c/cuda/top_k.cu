/* top_k without a sort of all items. Here a *score* is an unsigned key of which the highest is the
 * best. An *entry* is a score above its inverted position, so entries never tie and the first of
 * equal items wins. No item has the entry 0. */
#include "cuda/top_k.cuh"

#include "cuda/block.cuh"
#include "cuda/find.h"

namespace nds {
namespace {

using u128 = unsigned __int128;

template <class Rank> using ScoreOf = std::conditional_t<sizeof(typename Rank::Key) == 4, u32, u64>;
template <class Entry> using HalfOf = std::conditional_t<sizeof(Entry) == 8, u32, u64>;

template <class Rank> NDS_DEVICE ScoreOf<Rank> score(const Rank &key_of, typename Rank::Item item) {
    return static_cast<ScoreOf<Rank>>(key_of(item) ^ KeyLimits<typename Rank::Key>::HIGHEST);
}

template <class Entry> NDS_DEVICE Entry entry(HalfOf<Entry> score, HalfOf<Entry> position) {
    return Entry{score} << 4 * sizeof(Entry) | ~position;
}

template <class Entry> NDS_DEVICE HalfOf<Entry> position_in(Entry entry) {
    return ~static_cast<HalfOf<Entry>>(entry);
}

template <class T> NDS_DEVICE T higher(T a, T b) {
    return a < b ? b : a;
}

NDS_DEVICE u64 from_thread(u64 value, u32 thread) {
    return __shfl_sync(WHOLE_WARP, value, thread);
}

NDS_DEVICE u128 from_thread(u128 value, u32 thread) {
    return u128{from_thread(static_cast<u64>(value >> 64), thread)} << 64 |
           from_thread(static_cast<u64>(value), thread);
}

constexpr int64_t SHORT_LANE = 2048;

/* Short lanes of even steps, and k up to 32. A warp keeps its best entries in order, one to a
 * thread. Each thread's own best goes in first, so that sorted items are no slower than others. */
template <class Rank, class Entry>
__global__ void best_of_short(const __grid_constant__ Lanes lanes, Rank key_of, Winners winners) {
    int64_t lane = thread_number() / 32;
    if (lane >= lanes.starts.size) {
        return;
    }
    u32 thread = threadIdx.x % 32, length = static_cast<u32>(lanes.items.size),
        last = static_cast<u32>(winners.k - 1);
    const char *items = lanes.start_of(lane);
    auto entry_at = [&](u32 i) {
        return entry<Entry>(
            score(key_of, load_as<typename Rank::Item>(items + i * lanes.items.outer_step)), i);
    };
    Entry own_best = 0;
    NDS_UNROLL_BY(8)
    for (u32 i = thread; i < length; i += 32) {
        own_best = higher(own_best, entry_at(i));
    }
    Entry held = own_best;
    NDS_UNROLL
    for (u32 size = 2; size <= 32; size *= 2) { /* a bitonic sort */
        NDS_UNROLL
        for (u32 flip = size / 2; flip; flip /= 2) {
            Entry other = from_thread(held, thread ^ flip);
            held = (other > held) == (!(thread & size) == !(thread & flip)) ? other : held;
        }
    }
    Entry least = from_thread(held, last);
    for (u32 i = thread; i - thread < length; i += 32) {
        Entry own = i < length ? entry_at(i) : 0;
        u32 better = __ballot_sync(WHOLE_WARP, own > least && own != own_best);
        for (; better; better &= better - 1) {
            Entry fresh = from_thread(own, __ffs(better) - 1),
                  before = from_thread(held, thread - 1);
            held = higher(held, thread && before < fresh ? before : fresh);
            least = from_thread(held, last);
        }
    }
    if (thread <= last) {
        winners.write<typename Rank::Item>(lanes, lane, thread, position_in(held));
    }
}

/* For the other lanes, each level holds the highest score of each group of the level below, and the
 * best k items lie under the best k of those. So the items are read once, whatever their order. */
template <class Score> struct Levels {
    static constexpr int MOST = 24;
    int top = 0, group_bits;
    int64_t lengths[MOST];
    Score *scores[MOST]; /* level 0 is the items */
};

/* A thread reads four neighbours, several times. Lanes count as padded to whole groups. */
template <class Rank> struct GroupMaxima {
    static constexpr int IN_FLIGHT = 4;
    using Score = ScoreOf<Rank>;
    using Four = Pack<typename Rank::Item, 4>;

    NDS_DEVICE Four read(const char *lane, int64_t first) const {
        return reader.read<typename Rank::Item, 4>(lane, first);
    }
    NDS_DEVICE Score highest(const Four &four) const {
        return higher(higher(score(key_of, four[0]), score(key_of, four[1])),
                      higher(score(key_of, four[2]), score(key_of, four[3])));
    }

    const char *data;
    Layout starts;
    PackReader reader;
    Rank key_of;
    int group_bits;
    int64_t groups;
    Score *out;
};

template <class Rank>
__global__ void maxima_along(const __grid_constant__ GroupMaxima<Rank> job, Divisor per_lane,
                             int64_t count) {
    constexpr int IN_FLIGHT = GroupMaxima<Rank>::IN_FLIGHT;
    int64_t first = blockIdx.x * int64_t{IN_FLIGHT * THREADS} + threadIdx.x;
    int sharing = 1 << (job.group_bits - 2);
    typename GroupMaxima<Rank>::Four held[IN_FLIGHT];
    NDS_UNROLL
    for (int j = 0; j < IN_FLIGHT; j++) {
        int64_t lane = nds_min(first + j * THREADS, count - 1), four = per_lane.peel(lane);
        held[j] = job.read(job.data + job.starts(lane), 4 * four);
    }
    NDS_UNROLL
    for (int j = 0; j < IN_FLIGHT; j++) {
        ScoreOf<Rank> best = job.highest(held[j]);
        NDS_UNROLL
        for (int flip = 1; flip < 8; flip *= 2) {
            best = higher(best, __shfl_xor_sync(WHOLE_WARP, best, flip & (sharing - 1)));
        }
        if (int64_t i = first + j * THREADS; i < count && !(threadIdx.x & (sharing - 1))) {
            job.out[i >> (job.group_bits - 2)] = best;
        }
    }
}

/* Where lanes lie closer together than their items do, a thread takes a whole group. */
template <class Rank>
__global__ void maxima_across(const __grid_constant__ GroupMaxima<Rank> job, Divisor lanes) {
    int64_t group = thread_number(), lane = lanes.peel(group);
    if (group < job.groups) {
        const char *items = job.data + job.starts(lane);
        ScoreOf<Rank> best = 0;
        NDS_KEEP_LOOP
        for (int i = 0; i < 1 << job.group_bits; i += 4) {
            best = higher(best, job.highest(job.read(items, (group << job.group_bits) + i)));
        }
        job.out[lane * job.groups + group] = best;
    }
}

template <class Rank>
void find_maxima(System &system, const Lanes &lanes, const Rank &key_of,
                 const Levels<ScoreOf<Rank>> &levels, int level) {
    int64_t groups = levels.lengths[level], all_groups = lanes.starts.size * groups;
    GroupMaxima<Rank> job{lanes.data,
                          lanes.starts,
                          PackReader(lanes.items, sizeof(typename Rank::Item), 4),
                          key_of,
                          levels.group_bits,
                          groups,
                          levels.scores[level]};
    if (lanes.starts.smallest_step() < lanes.items.smallest_step()) {
        system.launch(maxima_across<Rank>, nds_ceil_div(all_groups, THREADS), THREADS, job,
                      Divisor(lanes.starts.size, all_groups + THREADS));
    } else {
        int64_t fours = all_groups << (levels.group_bits - 2);
        system.launch(maxima_along<Rank>, nds_ceil_div(fours, job.IN_FLIGHT * THREADS), THREADS,
                      job, Divisor(fours / lanes.starts.size, fours), fours);
    }
}

/* As many as fit in 32 KB of shared memory. */
template <class Entry> constexpr int MOST_CANDIDATES = (32 << 10) / sizeof(Entry);

/* Sorts a block's entries from the highest down. There must be room up to a power of two. */
template <class Entry> NDS_DEVICE void sort_in_block(Entry *entries, u32 count) {
    u32 padded = 1u << (32 - __clz(count - 1));
    for (u32 i = count + threadIdx.x; i < padded; i += blockDim.x) {
        entries[i] = 0;
    }
    for (u32 size = 2; size <= padded; size *= 2) {
        for (u32 flip = size / 2; flip; flip /= 2) {
            __syncthreads();
            for (u32 pair = threadIdx.x; pair < padded / 2; pair += blockDim.x) {
                u32 i = 2 * pair - (pair & (flip - 1));
                if (Entry a = entries[i], b = entries[i + flip]; (a < b) == !(i & size)) {
                    entries[i] = b, entries[i + flip] = a;
                }
            }
        }
    }
    __syncthreads();
}

/* A block takes a lane down from the top level. Only scores that reach the k-th so far are sorted.
 */
template <class Rank, class Entry>
__global__ void __launch_bounds__(1024)
    descend(const __grid_constant__ Lanes lanes, Rank key_of,
            const __grid_constant__ Levels<ScoreOf<Rank>> levels, Winners winners) {
    using Half = HalfOf<Entry>;
    using Item = typename Rank::Item;
    __shared__ Entry found[MOST_CANDIDATES<Entry>];
    __shared__ Half chosen[MOST_CANDIDATES<Entry> / 4];
    __shared__ u32 count;
    const char *items = lanes.start_of(blockIdx.x);
    u32 k = static_cast<u32>(winners.k), bits = levels.group_bits;
    Half least = 0;
    for (int level = levels.top; level >= 0; level--) {
        int64_t length = levels.lengths[level];
        if (threadIdx.x == 0) {
            count = 0;
        }
        __syncthreads();
        for (u32 i = threadIdx.x; i < (level == levels.top ? length : k << bits); i += blockDim.x) {
            int64_t at = level == levels.top ? i
                                             : static_cast<int64_t>(chosen[i >> bits]) << bits |
                                                   (i & ((1 << bits) - 1));
            if (at < length) {
                Half own = level ? levels.scores[level][blockIdx.x * length + at]
                                 : score(key_of, load_as<Item>(items + lanes.items(at)));
                if (own >= least) {
                    found[atomicAdd(&count, 1u)] = entry<Entry>(own, static_cast<Half>(at));
                }
            }
        }
        __syncthreads();
        sort_in_block(found, count);
        least = static_cast<Half>(found[k - 1] >> 4 * sizeof(Entry));
        for (u32 place = threadIdx.x; place < k; place += blockDim.x) {
            if (level) {
                chosen[place] = position_in(found[place]);
            } else {
                winners.write<Item>(lanes, blockIdx.x, place, position_in(found[place]));
            }
        }
    }
}

/* Returns false if k is too large for this method. */
template <class Entry, class Rank>
bool select_by_levels(System &system, const Lanes &lanes, const Rank &key_of,
                      const Winners &winners) {
    using Score = ScoreOf<Rank>;
    int64_t count = lanes.starts.size, length = lanes.items.size, k = winners.k;
    Levels<Score> levels = {};
    /* The candidates must fit, and a level should rule out half of them or more. */
    levels.group_bits = nds_highest_bit(
        static_cast<uint64_t>(nds_clamp(nds_min(MOST_CANDIDATES<Entry>, length / 2) / k, 1, 32)));
    levels.lengths[0] = length;
    Rooms rooms;
    for (int &top = levels.top;
         levels.group_bits >= 2 && length > nds_max(256, k << levels.group_bits);) {
        length = levels.lengths[++top] = nds_ceil_div(length, 1 << levels.group_bits);
        rooms.emplace_back(levels.scores[top], count * length);
    }
    if (length > MOST_CANDIDATES<Entry>) {
        return false;
    }
    Scratch scratch(system, rooms);
    for (int level = 1; level <= levels.top; level++) {
        if (level == 1) {
            find_maxima(system, lanes, key_of, levels, level);
        } else {
            int64_t below = levels.lengths[level - 1];
            Lanes scores{reinterpret_cast<const char *>(levels.scores[level - 1]),
                         Layout(count, below * sizeof(Score)), Layout(below, sizeof(Score))};
            find_maxima(system, scores, Ranker<typename Rank::Key>(NDS_UINT, NDS_MAXIMUM), levels,
                        level);
        }
    }
    int threads = length > 512 || (levels.top && count <= 2 * system.processors()) ? 1024 : THREADS;
    system.launch(descend<Rank, Entry>, count, threads, lanes, key_of, levels, winners);
    return true;
}

template <class Rank>
bool select(System &system, const Lanes &lanes, const Rank &key_of, const Winners &winners) {
    using Entry = std::conditional_t<sizeof(typename Rank::Key) == 4, u64, u128>;
    if (winners.k <= 32 && lanes.items.size <= SHORT_LANE && !lanes.items.inner) {
        system.launch(best_of_short<Rank, Entry>, nds_ceil_div(lanes.starts.size, THREADS / 32),
                      THREADS, lanes, key_of, winners);
        return true;
    }
    return lanes.items.size <= UINT32_MAX ? select_by_levels<Entry>(system, lanes, key_of, winners)
                                          : select_by_levels<u128>(system, lanes, key_of, winners);
}

/* The keys of complex128 leave an entry no room for a position. */
bool select(System &, const Lanes &, const Ranker<Pair<int64_t>> &, const Winners &) {
    return false;
}

} // namespace
} // namespace nds

using namespace nds;

nds_status nds_cuda_top_k(nds_cuda_call *call, const nds_array *array, uint64_t axes, bool largest,
                          const nds_array *values, const nds_array *indices) {
    return guarded(call, [&](System &system) {
        if (size_of(indices) == 0) {
            return;
        }
        int k_axis = nds_highest_bit(axes & -axes);
        unsigned options = NDS_SKIP_NAN | (largest ? NDS_MAXIMUM : 0);
        Lanes lanes{array->data, Layout(array, ~axes), Layout(array, axes)};
        Winners winners{values->data, reinterpret_cast<int64_t *>(indices->data),
                        indices->shape[k_axis],
                        Divisor(size_of(indices, ~axis_bits(0, k_axis + 1)), lanes.starts.size)};
        by_ranker(array, options, [&](auto ranker) {
            if (!select(system, lanes, ranker, winners)) {
                top_k_by_sorting(system, array, options, lanes, winners);
            }
        });
    });
}
