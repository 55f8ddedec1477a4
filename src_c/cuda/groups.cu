/* Reductions by key. A call fills each table that its results need, once, and then reads them. */
#include "cuda/groups.cuh"

#include <optional>

#include "cuda/float_sum.cuh"
#include "cuda/indices.cuh"
#include "cuda/reducers.cuh"

namespace nds {
namespace {

/* Words of the mailbox. lowest_of() has the second. */
enum { BAD_KEY_WORD = 0, EMPTY_WORD = 2, DOUBT_WORD = 3 };

struct Out {
    explicit Out(const nds_cuda_result &result)
        : data(result.out->data), width(static_cast<int>(result.out->itemsize)), type(result.out),
          fill(result.fill, width), has_fill(result.fill.data != nullptr) {}
    NDS_DEVICE char *at(int64_t slot) const {
        return data + slot * width;
    }
    NDS_DEVICE void leave_empty(int64_t slot) const {
        copy_item(at(slot), fill.get(), width);
    }
    char *data;
    int width;
    Number type;
    Operand fill;
    bool has_fill;
};

/* Unless NaN is left out, the slots of a cell share one count. */
struct Counts {
    NDS_DEVICE u64 of(int64_t slot) const {
        per_cell.peel(slot);
        return tally.at(slot);
    }
    Tally tally;
    Divisor per_cell;
};

struct StoreIntegers {
    Out out;
    Counts counts;
    const u64 *sums; /* null for the counts themselves */
    bool fills;

    NDS_DEVICE void operator()(int64_t slot) const {
        if (fills && !counts.of(slot)) {
            return out.leave_empty(slot);
        }
        u64 sum = sums ? sums[slot] : counts.of(slot);
        store(out.at(slot), out.type.kind == NDS_BOOL ? sum != 0 : sum, out.width);
    }
};

struct StoreFloats {
    Out out;
    Counts counts;
    FloatSum sums[3]; /* for each Addend::Of. One that is not needed has no table */
    bool fills, is_mean;
    Signal doubt;

    NDS_DEVICE double sum_of(Addend::Of which, int64_t slot) const {
        const FloatSum &sum = sums[which];
        double value = sum.value_of(slot);
        if (sum.is_doubtful(slot, value)) {
            doubt.raise();
        }
        return value;
    }

    NDS_DEVICE void operator()(int64_t slot) const {
        if (fills && !counts.of(slot)) {
            return out.leave_empty(slot);
        }
        double divisor = !is_mean                          ? 1
                         : sums[Addend::WEIGHT].table.data ? sum_of(Addend::WEIGHT, slot)
                                                           : static_cast<double>(counts.of(slot));
        NDS_KEEP_LOOP
        for (int part = 0; part <= out.type.is_complex; part++) {
            double value = sums[part].table.data ? sum_of(Addend::Of(part), slot) : 0;
            value = is_mean && sums[part].table.data ? value / divisor : value;
            /* Devices differ in which NaN they give. */
            int64_t nan =
                out.type.width == 4 ? 0x7FC00000 : out.type.rounded(nds_double_of(DOUBLE_NAN));
            store(out.at(slot) + part * out.type.width,
                  value == value ? out.type.rounded(value) : nan, out.type.width);
        }
    }
};

struct Winners {
    /* The position of a slot's best write, or -1. */
    NDS_DEVICE int64_t operator()(int64_t slot) const {
        u64 word = tally.at(slot) & position_bits;
        return static_cast<int64_t>(is_last || !word ? word - 1 : ~word & position_bits);
    }
    Tally tally;
    u64 position_bits;
    bool is_last;
};

struct StoreWinners {
    Out out;
    Winners winners;
    Strided values; /* it has no data if the result is their positions */
    Divisor per_cell;
    int64_t columns;
    Signal is_empty;

    NDS_DEVICE void operator()(int64_t slot) const {
        int64_t position = winners(slot), cell = slot, column = per_cell.peel(cell);
        if (position < 0) {
            out.leave_empty(slot);
            if (!out.has_fill) {
                is_empty.raise();
            }
        } else if (values.data) {
            copy_item(out.at(slot), values.data + values.layout(position * columns + column),
                      out.width);
        } else {
            store(out.at(slot), position, 8);
        }
    }
};

struct SlotIfEmpty {
    Winners winners;
    NDS_DEVICE int64_t operator()(int64_t slot) const {
        return winners(slot) < 0 ? slot : INT64_MAX;
    }
};

struct PositionIfOutside {
    Coordinate<Strided> keys;
    NDS_DEVICE int64_t operator()(int64_t position) const {
        int64_t bits = load(keys.array.data + keys.array.layout(position), keys.array.type.width);
        return keys.cell_of(bits) == BAD_KEY ? position : INT64_MAX;
    }
};

enum Sought { LOWEST, HIGHEST, FIRST, LAST, SEARCHES };

Sought sought_by(nds_cuda_op op) {
    return op == NDS_CUDA_MIN || op == NDS_CUDA_ARGMIN   ? LOWEST
           : op == NDS_CUDA_MAX || op == NDS_CUDA_ARGMAX ? HIGHEST
           : op == NDS_CUDA_FIRST                        ? FIRST
                                                         : LAST;
}

bool adds(nds_cuda_op op) {
    return op == NDS_CUDA_SUM || op == NDS_CUDA_MEAN;
}

bool adds_floats(const nds_cuda_result &result) {
    return adds(result.op) && Number(result.out).is_float();
}

/* Whether a sum must tell an empty group from one that adds up to zero. */
bool fills_sum(const nds_cuda_result &result) {
    return adds(result.op) && result.fill.data &&
           (result.op == NDS_CUDA_MEAN ||
            !Operand(result.fill, result.out->itemsize).is_surely_zero());
}

class Tables {
  public:
    Tables(Job &job, const nds_cuda_result *results, int count)
        : job(job), system(job.system), values(job.general.values.type),
          weights(job.general.weights.type), is_narrow(job.general.lanes.size < UINT32_MAX) {
        for (int k = 0; k < count; k++) {
            plan(results[k]);
        }
        Rooms rooms = this->rooms();
        scratch.emplace(system, rooms, Rooms{{end, 1}});
        scratch->zero(flags, end);
    }

    bool may_wait() const {
        return precision > 0 || may_be_empty;
    }

    void fill() {
        if (counts.tally.narrow) {
            job.combine_into({counts.tally.narrow, counted_slots()}, Count{});
        } else if (counts.tally.wide) {
            job.combine_into({counts.tally.wide, counted_slots()}, IntegerSum{});
        }
        if (integer_sums) {
            job.combine_into({integer_sums, job.slots}, IntegerSum{{}, values, weights});
        }
        for (const FloatSum &sum : sums) {
            if (sum.table.data) {
                add_first_round(job, sum);
            }
        }
        for (int sought = 0; sought < SEARCHES; sought++) {
            Search &search = searches[sought];
            if (ends[sought]) {
                job.combine_into({ends[sought], job.slots}, End{{}, search.is_last});
            }
            for (search.pass = 0; search.words.data && search.pass <= search.ranks; search.pass++) {
                job.combine_into({search.words.data + search.pass * job.slots, job.slots}, search);
            }
        }
    }

    void store(const nds_cuda_result &result, int64_t *mailbox) {
        auto signal = [&](int word) {
            return Signal{flags + word, mailbox ? mailbox + word : nullptr};
        };
        nds_cuda_op op = result.op;
        if (adds_floats(result)) {
            for_each(system, job.slots,
                     StoreFloats{Out(result),
                                 counts,
                                 {sums[0], sums[1], sums[2]},
                                 fills_sum(result),
                                 op == NDS_CUDA_MEAN,
                                 signal(DOUBT_WORD)});
        } else if (adds(op) || op == NDS_CUDA_COUNT) {
            for_each(system, job.slots,
                     StoreIntegers{Out(result), counts, adds(op) ? integer_sums : nullptr,
                                   fills_sum(result)});
        } else {
            bool gives_positions = op == NDS_CUDA_ARGMIN || op == NDS_CUDA_ARGMAX;
            for_each(system, job.slots,
                     StoreWinners{Out(result), winners(sought_by(op)),
                                  gives_positions ? Strided() : job.general.values, per_cell(),
                                  job.general.columns, signal(EMPTY_WORD)});
        }
    }

    void add_another_round() {
        if (!more_scratch) {
            Rooms rooms;
            for (int which = 0; which < 3; which++) {
                int64_t slots = sums[which].table.data ? job.slots : 0;
                Rounds &own = rounds[which];
                rooms.insert(rooms.end(),
                             {{own.sums, slots}, {own.ceilings, slots}, {own.tops, slots}});
            }
            more_scratch.emplace(system, rooms);
        }
        system.set_bytes(flags + DOUBT_WORD, 0, sizeof *flags);
        for (int which = 0; which < 3; which++) {
            if (sums[which].table.data) {
                add_next_round(job, sums[which], rounds[which]);
            }
        }
    }

    /* Every search finds the same slots empty. */
    int64_t first_empty_cell() {
        int sought = static_cast<int>(std::find(is_sought, is_sought + SEARCHES, true) - is_sought);
        return lowest_of(system, job.slots, SlotIfEmpty{winners(Sought(sought))}) /
               job.general.columns;
    }

  private:
    void plan(const nds_cuda_result &result) {
        nds_cuda_op op = result.op;
        is_counted |=
            op == NDS_CUDA_COUNT || fills_sum(result) || (op == NDS_CUDA_MEAN && !weights.width);
        divides_by_weights |= op == NDS_CUDA_MEAN && weights.width;
        if (adds_floats(result)) {
            precision = std::max(precision, Number(result.out).width == 8 ? 53 : 24);
        } else if (adds(op)) {
            adds_integers = true;
        } else if (op != NDS_CUDA_COUNT) {
            is_sought[sought_by(op)] = true;
            may_be_empty |= !result.fill.data;
        }
    }

    /* `flags` comes first. */
    Rooms rooms() {
        int64_t counted = is_counted ? counted_slots() : 0;
        counts.per_cell = job.skips_nan() ? Divisor(1, job.slots) : per_cell();
        Rooms rooms = {{flags, System::MAILBOX_WORDS},
                       {counts.tally.narrow, is_narrow ? counted : 0},
                       {counts.tally.wide, is_narrow ? 0 : counted},
                       {integer_sums, adds_integers ? job.slots : 0}};
        for (Addend::Of which : {Addend::REAL, Addend::IMAGINARY, Addend::WEIGHT}) {
            if (precision &&
                (which == Addend::REAL ||
                 (which == Addend::IMAGINARY ? values.is_complex : divides_by_weights))) {
                FloatSum &sum = sums[which];
                sum = FloatSum({which, values, weights}, job.general.lanes.size, precision);
                sum.table.slots = job.slots;
                rooms.insert(rooms.end(),
                             {{sum.top_of_all, 1}, {sum.table.data, sum.table.parts * job.slots}});
            }
        }
        for (int sought = 0; sought < SEARCHES; sought++) {
            Search &search = searches[sought];
            bool is_ranked = sought == LOWEST || sought == HIGHEST;
            search.is_last = sought == LAST;
            if (is_sought[sought] && is_ranked) {
                search.by =
                    nds_ranking_for(values.kind, values.width, sought == HIGHEST ? NDS_MAXIMUM : 0);
                search.is_packed = is_narrow && values.width <= 4 && !values.is_complex;
                search.ranks = search.is_packed ? 0 : 1 + values.is_complex;
            }
            if (is_sought[sought] && is_narrow && !is_ranked) {
                rooms.push_back({ends[sought], job.slots});
            } else if (is_sought[sought]) {
                search.words.slots = job.slots;
                rooms.push_back({search.words.data, (search.ranks + 1) * job.slots});
            }
        }
        return rooms;
    }

    int64_t counted_slots() const {
        return job.skips_nan() ? job.slots : job.cells;
    }
    Divisor per_cell() const {
        return Divisor(job.general.columns, job.slots);
    }
    Winners winners(Sought sought) const {
        const Search &search = searches[sought];
        u64 *last_words = ends[sought] ? nullptr : search.words.data + search.ranks * job.slots;
        return {{ends[sought], last_words},
                ends[sought] || search.is_packed ? UINT32_MAX : ~u64{0},
                search.is_last};
    }

    Job &job;
    System &system;
    const Number values, weights;
    const bool is_narrow; /* whether 32 bits hold a count or a position */
    bool is_counted = false, adds_integers = false, divides_by_weights = false;
    bool is_sought[SEARCHES] = {}, may_be_empty = false;
    int precision = 0; /* of the widest sum of floats */

    u64 *flags = nullptr, *integer_sums = nullptr;
    Counts counts = {};
    FloatSum sums[3];
    Rounds rounds[3];
    Search searches[SEARCHES] = {};
    u32 *ends[SEARCHES] = {};
    char *end = nullptr;
    std::optional<Scratch> scratch, more_scratch;
};

/* The number of groups that a key needs. One past INT64_MAX counts as that. */
struct Extent {
    template <bool> NDS_DEVICE u64 of(const Write &write) const {
        int64_t key = type.integer(write.value);
        if (ignores && key == ignored) {
            return 0;
        }
        if (key < 0 && type.kind == NDS_INT) {
            *any_negative = 1;
            return 0;
        }
        return min(static_cast<u64>(key), u64{INT64_MAX}) + 1;
    }
    Number type;
    bool ignores;
    int64_t ignored;
    int64_t *any_negative;
};

Layout no_lanes(const nds_array *keys) {
    nds_array lanes = *keys;
    std::fill_n(lanes.strides, lanes.ndim, 0);
    return Layout(&lanes);
}

} // namespace

void require_keys_in_bounds(Job &job) {
    nds_fault first = {INT64_MAX, 0, nullptr};
    for (int k = 0; k < job.general.key_count; k++) {
        int64_t position =
            lowest_of(job.system, job.general.lanes.size, PositionIfOutside{job.general.keys[k]});
        first = position < first.position ? nds_fault{position, k, nullptr} : first;
    }
    if (first.position != INT64_MAX) {
        throw Failure{NDS_OUT_OF_BOUNDS, first};
    }
}

int64_t reduce_by_key(Job &job, bool checked, const nds_cuda_result *results, int result_count) {
    System &system = job.system;
    if (job.slots == 0) {
        if (!checked && job.general.lanes.size > 0) {
            require_keys_in_bounds(job);
        }
        return -1;
    }
    int64_t *mailbox = checked ? nullptr : system.mailbox();
    job.bad_key = mailbox ? mailbox + BAD_KEY_WORD : nullptr;
    Tables tables(job, results, result_count);
    mailbox = mailbox || tables.may_wait() ? system.mailbox() : nullptr;
    tables.fill();
    for (int k = 0; k < result_count; k++) {
        tables.store(results[k], mailbox);
    }
    if (!mailbox) {
        return -1;
    }
    system.wait();
    if (mailbox[BAD_KEY_WORD]) {
        require_keys_in_bounds(job);
    }
    while (std::exchange(mailbox[DOUBT_WORD], 0)) {
        system.mailbox();
        tables.add_another_round();
        for (int k = 0; k < result_count; k++) {
            if (adds_floats(results[k])) {
                tables.store(results[k], mailbox);
            }
        }
        system.wait();
    }
    return mailbox[EMPTY_WORD] ? tables.first_empty_cell() : -1;
}

Job job_in_lanes(System &system, const nds_array *keys, const nds_array *values, uint64_t indexed,
                 const nds_array *out) {
    nds_array lanes = *keys;
    int64_t cells = 1, step = 1; /* the indexed axes are adjacent */
    std::fill_n(lanes.strides, lanes.ndim, 0);
    for (int axis = out->ndim - 1; axis >= 0; cells *= out->shape[axis--]) {
        if (!(indexed >> axis & 1)) {
            lanes.strides[axis] = cells;
            step = indexed >> axis ? step : cells * out->shape[axis];
        }
    }
    Job job(system, values, nullptr, Layout(&lanes), cells, 1, false);
    job.add_coordinate({keys, false, 0}, size_of(out, indexed), step);
    return job;
}

} // namespace nds

using namespace nds;

nds_status nds_cuda_largest_keys(nds_cuda_call *call, const nds_cuda_keys *keys, int key_count,
                                 int64_t *largest, bool *any_negative) {
    return guarded(call, [&](System &system) {
        static_assert(NDS_CUDA_MOST_KEYS < System::MAILBOX_WORDS);
        int64_t *mailbox = system.mailbox();
        u64 *extents;
        Scratch scratch(system, {{extents, key_count + 1}});
        system.set_bytes(extents, 0, (key_count + 1) * sizeof *extents);
        for (int k = 0; k < key_count; k++) {
            const nds_array *array = keys[k].array;
            Job(system, array, nullptr, no_lanes(array), 1, 1, false)
                .find_greatest(extents + 1 + k,
                               Extent{Number(array), keys[k].ignores, keys[k].ignored,
                                      reinterpret_cast<int64_t *>(extents)});
        }
        system.copy_bytes(mailbox, extents, (key_count + 1) * sizeof *extents);
        system.wait();
        *any_negative = mailbox[0];
        for (int k = 0; k < key_count; k++) {
            largest[k] = static_cast<int64_t>(static_cast<u64>(mailbox[1 + k]) - 1);
        }
    });
}

nds_status nds_cuda_group_reduce(nds_cuda_call *call, const nds_array *values,
                                 const nds_cuda_keys *keys, int key_count, bool checked,
                                 const nds_array *weights, bool skipnan,
                                 const nds_cuda_result *results, int result_count,
                                 int64_t *first_empty) {
    return guarded(call, [&](System &system) {
        const nds_array *out = results->out;
        uint64_t groups = axis_bits(0, key_count);
        Job job(system, values, weights, no_lanes(keys->array), size_of(out, groups),
                size_of(out, ~groups), skipnan);
        for (int k = 0; k < key_count; k++) {
            job.add_coordinate(keys[k], out->shape[k], size_of(out, axis_bits(k + 1, key_count)));
        }
        *first_empty = reduce_by_key(job, checked, results, result_count);
    });
}

nds_status nds_cuda_bincount(nds_cuda_call *call, const nds_array *keys, bool checked,
                             const nds_array *weights, int axis, const nds_array *out) {
    return guarded(call, [&](System &system) {
        Job job = job_in_lanes(system, keys, weights, UINT64_C(1) << axis, out);
        nds_cuda_result result = {weights ? NDS_CUDA_SUM : NDS_CUDA_COUNT, {}, out};
        reduce_by_key(job, checked, &result, 1);
    });
}
