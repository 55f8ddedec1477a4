/* The one kernel that combines by key. Each write turns into a few integers, which are merged into
 * a table by atomics that have no order, so a result is the same on every run.
 *
 * A key names a *cell* of the result. A cell has a *slot* for each column of a row of values. */
#pragma once

#include "cuda/block.cuh"
#include "cuda/combine.h"
#include "cuda/numbers.cuh"
#include "simd/ranking.h"

namespace nds {

enum : int64_t { LEFT_OUT = -1, BAD_KEY = -2 };

struct Write {
    int64_t slot;                     /* or one of the above */
    int64_t position;                 /* among the keys */
    int64_t value, imaginary, weight; /* bits */
};

/* A contiguous array. One that a call lacks has no data, and a type of no width. */
struct Packed {
    explicit Packed(const nds_array *array)
        : data(array ? array->data : nullptr), type(array ? Number(array) : Number()) {}
    template <int N, class At> NDS_DEVICE void read(int64_t (&bits)[N], const At &at) const {
        load_all(bits, data, type.width, [&](int j, int64_t width) { return at(j) * width; });
    }
    const char *data;
    Number type;
};

struct Strided : Packed {
    Strided(const nds_array *array = nullptr) : Packed(array), layout(array ? array : &NOTHING) {}
    template <int N>
    NDS_DEVICE void read(int64_t (&bits)[N], const int64_t (&at)[N], int shift = 0) const {
        int64_t offsets[N];
        NDS_UNROLL
        for (int j = 0; j < N; j++) {
            offsets[j] = layout(at[j]);
        }
        load_all(bits, data + shift, type.width, [&](int j, int64_t) { return offsets[j]; });
    }
    Layout layout;

  private:
    static constexpr nds_array NOTHING = {};
};

/* One coordinate of the keys. Each unit of it moves on by `step` cells. */
template <class Array> struct Coordinate {
    NDS_DEVICE int64_t cell_of(int64_t bits) const {
        int64_t key = array.type.integer(bits);
        return ignores && key == ignored                         ? LEFT_OUT
               : static_cast<u64>(key) < static_cast<u64>(bound) ? key * step
                                                                 : BAD_KEY;
    }
    Array array;
    int64_t bound, step, ignored;
    bool ignores;
};

/* What both kinds of writes have. Each has `count` of them: a row of `columns` for each key. */
struct Rows {
    NDS_DEVICE bool is_nan(int64_t bits) const {
        return (bits & magnitude_bits) > infinity;
    }
    int64_t count, columns;
    Divisor per_row;
    int64_t magnitude_bits, infinity; /* both are 0 unless NaN is left out */
};

/* One array of keys, and real values, which are both contiguous and few enough for 32 bits. */
struct PackedWrites : Rows {
    using Slot = int;
    static constexpr int IN_FLIGHT = 8;
    static constexpr int64_t MOST = INT64_C(1) << 31;
    static constexpr bool IS_GENERAL = false;

    NDS_DEVICE u32 row_of(u32 at) const {
        return static_cast<u32>(nds_narrow_quotient(at, per_row.by));
    }

    /* Visits a thread's share of a tile, from `first` on. Without keys, no slot is negative unless
     * its value is left out. */
    template <bool WITH_KEYS, class Visit>
    NDS_DEVICE void visit_tile(int64_t first, bool with_values, const Visit &visit) const {
        u32 last = static_cast<u32>(count - 1), width = static_cast<u32>(columns);
        auto at = [&](int j) { return min(static_cast<u32>(first) + j * THREADS, last); };
        int64_t key_bits[IN_FLIGHT] = {}, bits[IN_FLIGHT] = {};
        if (WITH_KEYS) {
            key.array.read(key_bits, [&](int j) { return row_of(at(j)); });
        }
        if (with_values) {
            values.read(bits, at);
        }
        int cells[IN_FLIGHT] = {};
        NDS_UNROLL
        for (int j = 0; WITH_KEYS && j < IN_FLIGHT; j++) {
            cells[j] = static_cast<int>(key.cell_of(key_bits[j]));
        }
        NDS_UNROLL
        for (int j = 0; j < IN_FLIGHT; j++) {
            u32 own = static_cast<u32>(first) + j * THREADS, row = row_of(own);
            int slot = WITH_KEYS ? static_cast<int>(own + (cells[j] - row) * width) : 0;
            slot = cells[j] < 0 ? cells[j] : own > last || is_nan(bits[j]) ? int{LEFT_OUT} : slot;
            visit(Write{slot, row, bits[j], 0, 0});
        }
    }

    Coordinate<Packed> key;
    Packed values;
};

struct GeneralWrites : Rows {
    using Slot = int64_t;
    static constexpr int IN_FLIGHT = 2;
    static constexpr bool IS_GENERAL = true;

    template <bool WITH_KEYS, class Visit>
    NDS_DEVICE void visit_tile(int64_t first, bool with_values, const Visit &visit) const {
        constexpr int N = IN_FLIGHT;
        int64_t at[N], positions[N], own_columns[N], cells[N];
        int64_t bits[N] = {}, imaginary[N] = {}, weight[N] = {};
        NDS_UNROLL
        for (int j = 0; j < N; j++) {
            positions[j] = at[j] = nds_min(first + j * THREADS, count - 1);
            own_columns[j] = columns > 1 ? per_row.peel(positions[j]) : 0;
            cells[j] = WITH_KEYS ? lanes(positions[j]) : 0;
        }
        if (with_values) {
            values.read(bits, at);
            if (values.type.is_complex) {
                values.read(imaginary, at, values.type.width);
            }
            if (weights.data) {
                weights.read(weight, positions);
            }
        }
        NDS_KEEP_LOOP
        for (int k = 0; WITH_KEYS && k < key_count; k++) {
            int64_t key_bits[N];
            keys[k].array.read(key_bits, positions);
            NDS_UNROLL
            for (int j = 0; j < N; j++) {
                int64_t more = keys[k].cell_of(key_bits[j]), lower = nds_min(cells[j], more);
                cells[j] = lower < 0 ? lower : cells[j] + more;
            }
        }
        NDS_UNROLL
        for (int j = 0; j < N; j++) {
            bool is_out = first + j * THREADS >= count || is_nan(bits[j]) || is_nan(imaginary[j]);
            int64_t slot = is_out ? LEFT_OUT : cells[j] * columns + own_columns[j];
            visit(Write{cells[j] < 0 ? cells[j] : slot, positions[j], bits[j], imaginary[j],
                        weight[j]});
        }
    }

    Layout lanes; /* from a key's position to the first cell that it can name */
    Strided values, weights;
    int key_count;
    Coordinate<Strided> keys[NDS_CUDA_MOST_KEYS];
};

/* The blocks take turns at tiles of the writes. All the threads of one call `visit` equally often.
 */
template <bool WITH_KEYS, class Writes, class Visit>
NDS_DEVICE void visit_writes(const Writes &all, bool with_values, const Visit &visit) {
    constexpr int64_t TILE = THREADS * Writes::IN_FLIGHT;
    for (int64_t tile = blockIdx.x * TILE; tile < all.count; tile += gridDim.x * TILE) {
        all.template visit_tile<WITH_KEYS>(tile + threadIdx.x, with_values, visit);
    }
}

constexpr int BLOCKS_PER_PROCESSOR = 4;

template <class Writes> int64_t blocks_for(System &system, const Writes &writes) {
    return nds_min(nds_ceil_div(writes.count, THREADS * Writes::IN_FLIGHT),
                   system.processors() * BLOCKS_PER_PROCESSOR);
}

/* The ways to merge. Zero is an empty part for all of them. */
struct ByAdding {
    template <class Part> static NDS_DEVICE Part join(Part a, Part b, int) {
        return a + b;
    }
    template <class Part> static NDS_DEVICE void merge(Part *part, Part value, int) {
        atomicAdd(part, value);
    }
    static NDS_DEVICE void merge_shared(u32 *part, u32 value, int) {
        atomicAdd(part, value);
    }
    /* Shared memory adds only 32 bits at once, and would otherwise retry for each collision. */
    static NDS_DEVICE void merge_shared(u64 *part, u64 value, int) {
        u32 *halves = reinterpret_cast<u32 *>(part), low = static_cast<u32>(value);
        u32 carry = low && atomicAdd(halves, low) + low < low;
        if (u32 high = static_cast<u32>(value >> 32) + carry) {
            atomicAdd(halves + 1, high);
        }
    }
};

struct ByGreatest {
    template <class Part> static NDS_DEVICE Part join(Part a, Part b, int) {
        return max(a, b);
    }
    template <class Part> static NDS_DEVICE void merge(Part *part, Part value, int) {
        if (value > *part) { /* a stale read only costs an atomic */
            atomicMax(part, value);
        }
    }
    template <class Part> static NDS_DEVICE void merge_shared(Part *part, Part value, int) {
        merge(part, value, 0);
    }
};

/* It starts zeroed, and has all the slots' first parts before their second ones. */
template <class Part> struct Table {
    NDS_DEVICE Part &at(int64_t slot, int part = 0) const {
        return data[part * slots + slot];
    }
    Part *data = nullptr;
    int64_t slots = 0;
    int parts = 1;
};

/* A small table is first filled in shared memory, in several `copies` if it is tiny. A launch asks
 * only for what it uses, since most GPUs lack room for four blocks with all of this. */
constexpr int SHARED_BYTES = 48 << 10;

template <class Op, class Writes>
__global__ void __launch_bounds__(THREADS, BLOCKS_PER_PROCESSOR)
    combine(const __grid_constant__ Op op, const __grid_constant__ Writes writes,
            const Table<typename Op::Part> table, bool with_values, int copies, int64_t *bad_key) {
    using Part = typename Op::Part;
    Part *partial = static_cast<Part *>(launch_memory());
    int slots = copies ? static_cast<int>(table.slots) : 0, size = slots * table.parts;
    for (int i = threadIdx.x; i < size * copies; i += THREADS) {
        partial[i] = 0;
    }
    __syncthreads();
    bool is_bad = false;
    visit_writes<true>(writes, with_values, [&](const Write &write) {
        Part parts[Op::PARTS] = {};
        is_bad |= write.slot == BAD_KEY;
        if (write.slot >= 0) {
            op.template split<Writes::IS_GENERAL>(write, parts);
        }
        /* A warp whose slots are all alike makes one atomic, not 32 that collide. */
        auto slot = static_cast<typename Writes::Slot>(write.slot);
        bool are_alike =
            copies < 32 && __all_sync(WHOLE_WARP, slot == __shfl_sync(WHOLE_WARP, slot, 0));
        NDS_UNROLL
        for (int p = 0; p < Op::PARTS; p++) {
            Part part = parts[p];
            if (are_alike && __any_sync(WHOLE_WARP, part != 0)) {
                NDS_KEEP_LOOP
                for (int flip = 16; flip; flip /= 2) {
                    part = Op::join(part, __shfl_xor_sync(WHOLE_WARP, part, flip), p);
                }
                part = threadIdx.x % 32 ? 0 : part;
            }
            if (part && copies) {
                int place = p * slots + static_cast<int>(write.slot);
                Op::merge_shared(&partial[place * copies + (threadIdx.x & (copies - 1))], part, p);
            } else if (part) {
                Op::merge(&table.at(write.slot, p), part, p);
            }
        }
    });
    if (is_bad && bad_key) {
        *bad_key = 1;
    }
    __syncthreads();
    for (int i = threadIdx.x; i < size; i += THREADS) {
        Part part = 0;
        for (int copy = 0; copy < copies; copy++) {
            part = Op::join(part, partial[i * copies + copy], i >= slots);
        }
        if (part) {
            Op::merge(table.data + i, part, i >= slots);
        }
    }
}

template <class Measure, class Writes>
__global__ void __launch_bounds__(THREADS)
    keep_greatest(const __grid_constant__ Measure measure, const __grid_constant__ Writes writes,
                  u64 *greatest) {
    u64 most = 0;
    visit_writes<false>(writes, true, [&](const Write &write) {
        most = max(most, write.slot < 0 ? 0 : measure.template of<Writes::IS_GENERAL>(write));
    });
    for (int flip = 16; flip; flip /= 2) {
        most = max(most, __shfl_xor_sync(WHOLE_WARP, most, flip));
    }
    if (threadIdx.x % 32 == 0 && most > *static_cast<volatile u64 *>(greatest)) {
        atomicMax(greatest, most);
    }
}

/* The writes of a call, on the host. Keys and weights have one shape, and values add `columns`. */
class Job {
  public:
    Job(System &system, const nds_array *values, const nds_array *weights, const Layout &lanes,
        int64_t cells, int64_t columns, bool skipnan)
        : system(system), cells(cells), slots(cells * columns),
          general{{lanes.size * columns, columns, Divisor(columns, lanes.size * columns), 0, 0},
                  lanes,
                  values,
                  weights,
                  0,
                  {}} {
        if (Number type = general.values.type; skipnan && type.is_float()) {
            general.magnitude_bits = INT64_MAX >> (64 - 8 * type.width);
            general.infinity = nds_ranking_for(type.kind, type.width, 0).infinity;
        }
    }

    void add_coordinate(const nds_cuda_keys &keys, int64_t bound, int64_t step) {
        general.keys[general.key_count++] = {keys.array, bound, step, keys.ignored, keys.ignores};
    }

    bool skips_nan() const {
        return general.infinity != 0;
    }

    template <class Op> void combine_into(Table<typename Op::Part> table, const Op &op) {
        bool with_values = op.reads_values() || skips_nan();
        int64_t room = SHARED_BYTES / sizeof *table.data / nds_max(table.slots * table.parts, 1);
        int copies = room < 8 ? room > 0 : 1 << nds_highest_bit(nds_min(room / 4, 32));
        BlockSize size(THREADS, copies * table.slots * table.parts * sizeof *table.data);
        GeneralWrites own = general;
        if (table.slots != slots) { /* it has one slot for each cell */
            own.count = own.lanes.size, own.columns = 1, own.per_row = Divisor(1, own.count);
        }
        as_suits(own, with_values, [&](const auto &writes) {
            using Writes = std::decay_t<decltype(writes)>;
            system.launch(combine<Op, Writes>, blocks_for(system, writes), size, op, writes, table,
                          with_values, copies, bad_key);
        });
    }

    template <class Run> void with_writes(bool with_values, Run run) const {
        as_suits(general, with_values, run);
    }

    /* Over all the values, whatever their keys. */
    template <class Measure> void find_greatest(u64 *greatest, const Measure &measure) {
        with_writes(true, [&](const auto &writes) {
            using Writes = std::decay_t<decltype(writes)>;
            system.launch(keep_greatest<Measure, Writes>, blocks_for(system, writes), THREADS,
                          measure, writes, greatest);
        });
    }

    System &system;
    const int64_t cells, slots;
    GeneralWrites general;
    int64_t *bad_key = nullptr; /* in the mailbox, or null if the keys are known to be good */

  private:
    template <class Run> void as_suits(const GeneralWrites &all, bool with_values, Run run) const {
        auto is_plain = [](const Strided &array) {
            return array.layout.is_contiguous(array.type.width) && !array.type.is_complex;
        };
        const Coordinate<Strided> &key = all.keys[0];
        if (nds_max(all.count, slots) < PackedWrites::MOST && all.key_count <= 1 &&
            is_plain(key.array) && !all.lanes.step_bits() &&
            (!with_values || (is_plain(all.values) && !all.weights.data))) {
            run(PackedWrites{
                all, {key.array, key.bound, key.step, key.ignored, key.ignores}, all.values});
        } else {
            run(all);
        }
    }
};

/* Tells the host of something that many threads may find, by one store across the bus. */
struct Signal {
    NDS_DEVICE void raise() const {
        if (!*static_cast<volatile u64 *>(raised) && !atomicExch(raised, u64{1})) {
            *in_mailbox = 1;
        }
    }
    u64 *raised; /* it starts zeroed */
    int64_t *in_mailbox;
};

} // namespace nds
