/* Writing by index. A stable sort brings the writes to one place together, in their order. */
#include "cuda/indices.cuh"
#include "cuda/sort.cuh"

namespace nds {
namespace {

/* The flat place that each index names, where it counts within its entry. */
template <class Number> struct PlaceOf {
    Indices indices;
    Divisor per_entry;
    Number *places, *positions;
    NDS_ANYWHERE void operator()(int64_t position) const {
        int64_t entry = position;
        per_entry.peel(entry);
        places[position] = entry * indices.bound + nds_max(indices(position), 0);
        positions[position] = position;
    }
};

/* The indices must have been checked. */
template <class Number> struct SortedWrites {
    SortedWrites(System &system, const Indices &indices, int64_t per_entry)
        : count(indices.layout.size), sort(system, count, 8 * sizeof(Number)),
          scratch(system, sort.rooms()) {
        for_each(system, count,
                 PlaceOf<Number>{indices, Divisor(per_entry, count), sort.keys, sort.values});
        sort.run();
    }
    int64_t count;
    Sort<Number, Number> sort;
    Scratch scratch;
};

struct Fill {
    const char *item;
    char *out;
    Pieces pieces;
    NDS_ANYWHERE void operator()(int64_t piece) const {
        int64_t position = piece;
        pieces.copy(out + piece * pieces.bytes, item + pieces.split(position));
    }
};

template <class Number> struct WriteLast {
    const Number *places, *positions;
    const char *values;
    char *out;
    Layout in_values;
    int64_t width;
    Pieces pieces;
    NDS_ANYWHERE void operator()(int64_t i) const {
        int64_t offset = pieces.split(i);
        if (i + 1 == in_values.size || places[i + 1] != places[i]) {
            pieces.copy(out + places[i] * width + offset,
                        values + in_values(positions[i]) + offset);
        }
    }
};

template <class Number>
void write_values(System &system, const Indices &indices, int64_t per_entry,
                  const nds_array *values, const nds_array *out) {
    SortedWrites<Number> writes(system, indices, per_entry);
    Layout in_values(values);
    Pieces pieces(writes.count, out->itemsize,
                  bits_of(values->data) | bits_of(out->data) | in_values.step_bits());
    for_each(system, pieces.count,
             WriteLast<Number>{writes.sort.keys, writes.sort.values, values->data, out->data,
                               in_values, out->itemsize, pieces});
}

/* Writes each position at its value. Checking then finds any that another overwrote. */
struct Invert {
    Indices values;
    int64_t *out;
    int *alarm;
    bool checking;
    NDS_ANYWHERE void operator()(int64_t position) const {
        int64_t value = values(position);
        if (value < 0 || (checking && out[value] != position)) {
            *alarm = 1;
        } else if (!checking) {
            out[value] = position;
        }
    }
};

struct PositionIfRepeated {
    const u64 *places, *positions;
    NDS_ANYWHERE int64_t operator()(int64_t i) const {
        return i > 0 && places[i] == places[i - 1] ? positions[i] : INT64_MAX;
    }
};

} // namespace
} // namespace nds

using namespace nds;

nds_status nds_cuda_scatter(nds_cuda_call *call, const nds_array *indices, const nds_array *values,
                            int batch_dims, const void *fill, const nds_array *out) {
    return guarded(call, [&](System &system) {
        uint64_t within = ~axis_bits(0, batch_dims);
        Indices picks(indices, size_of(out, within), NDS_STRICT);
        require_in_bounds(system, picks);
        Pieces pieces(size_of(out), out->itemsize, bits_of(fill) | bits_of(out->data));
        for_each(system, pieces.count, Fill{static_cast<const char *>(fill), out->data, pieces});
        bool narrow = nds_max(size_of(out), picks.layout.size) <= INT32_MAX;
        (narrow ? write_values<u32> : write_values<u64>)(system, picks, size_of(indices, within),
                                                         values, out);
    });
}

nds_status nds_cuda_invert_permutation(nds_cuda_call *call, const nds_array *permutation,
                                       const nds_array *out) {
    return guarded(call, [&](System &system) {
        int64_t n = size_of(permutation);
        Indices values(permutation, n, NDS_STRICT);
        Alarm alarm(system, values.can_be_bad());
        for (bool checking : {false, true}) {
            for_each(system, n,
                     Invert{values, reinterpret_cast<int64_t *>(out->data), alarm.get(), checking});
        }
        if (alarm.is_set()) {
            require_in_bounds(system, values);
            SortedWrites<u64> writes(system, values, n);
            PositionIfRepeated repeated{writes.sort.keys, writes.sort.values};
            throw Failure{NDS_REPEATED, {lowest_of(system, n, repeated), 0, nullptr}};
        }
    });
}
