/* Finding, loading and moving the items of strided arrays, one per thread. */
#pragma once

#include "array/divisor.h"
#include "cuda/system.cuh"
#include "find/truth.h"

namespace nds {

struct Divisor {
    Divisor() = default;
    /* For dividends below `bound`. */
    Divisor(int64_t value, int64_t bound)
        : by(nds_divisor_for(nds_max(value, 1), nds_max(bound, value))) {}

    /* Replaces `value` by its quotient, and returns the remainder. */
    NDS_ANYWHERE int64_t peel(int64_t &value) const {
        uint64_t whole = static_cast<uint64_t>(value);
        uint64_t quotient =
            by.narrow ? nds_narrow_quotient(whole, by) : nds_wide_quotient(whole, by);
        value = static_cast<int64_t>(quotient);
        return static_cast<int64_t>(whole - quotient * by.value);
    }
    nds_divisor by;
};

/* Bit k stands for axis k. */
inline uint64_t axis_bits(int first, int end) {
    return first == end ? 0 : UINT64_MAX >> (64 - (end - first)) << first;
}

inline int64_t size_of(const nds_array *array, uint64_t axes = UINT64_MAX) {
    int64_t size = 1;
    for (int axis = 0; axis < array->ndim; axis++) {
        size *= axes >> axis & 1 ? array->shape[axis] : 1;
    }
    return size;
}

/* A contiguous vector of signed integers, without its data. */
inline nds_array index_vector(int64_t count, int64_t width) {
    nds_array vector = {};
    vector.kind = NDS_INT, vector.ndim = 1, vector.shape[0] = count;
    vector.itemsize = vector.strides[0] = width;
    return vector;
}

/* Turns a C-order position among some axes into an offset in bytes. A kernel must take it as a
 * __grid_constant__, or each thread would make a copy to index. */
struct Layout {
    static constexpr int MOST = 8;

    Layout(int64_t size, int64_t step) : size(size), outer_step(step) {}

    explicit Layout(const nds_array *array, uint64_t axes = UINT64_MAX)
        : size(size_of(array, axes)) {
        int64_t extent = 1, bound = size;
        for (int axis = array->ndim - 1; axis >= 0 && size > 0; axis--) {
            if (!(axes >> axis & 1) || array->shape[axis] == 1) {
                continue;
            }
            if (extent > 1 && array->strides[axis] != extent * outer_step) {
                if (inner == MOST - 1) {
                    refuse("on a GPU, an operand can have at most 8 axes that do not merge; pass a "
                           "contiguous copy");
                }
                extents[inner] = Divisor(extent, bound);
                steps[inner++] = outer_step;
                bound /= extent;
                extent = 1;
            }
            outer_step = extent == 1 ? array->strides[axis] : outer_step;
            extent *= array->shape[axis];
        }
    }

    NDS_ANYWHERE int64_t operator()(int64_t position) const {
        int64_t offset = 0;
        NDS_KEEP_LOOP
        for (int d = 0; d < inner; d++) {
            offset += extents[d].peel(position) * steps[d];
        }
        return offset + position * outer_step;
    }

    /* Calls `body` with this, or with a cheaper function for the same offsets. */
    template <class Body> NDS_DEVICE void specialize(Body body) const {
        if (inner) {
            body(*this);
        } else {
            body([step = outer_step](int64_t position) { return position * step; });
        }
    }

    bool is_contiguous(int64_t width) const {
        return !inner && (outer_step == width || size < 2);
    }

    int64_t innermost_step() const {
        return inner ? steps[0] : outer_step;
    }

    int64_t smallest_step() const {
        int64_t smallest = outer_step ? nds_abs(outer_step) : INT64_MAX;
        for (int d = 0; d < inner; d++) {
            smallest = steps[d] ? nds_min(smallest, nds_abs(steps[d])) : smallest;
        }
        return smallest;
    }

    /* Every offset is a multiple of the lowest bit of this. */
    int64_t step_bits() const {
        int64_t bits = outer_step;
        for (int d = 0; d < inner; d++) {
            bits |= steps[d];
        }
        return bits;
    }

    int64_t size;
    int inner = 0; /* dimensions inside the outermost */
    int64_t outer_step = 0;
    int64_t steps[MOST - 1] = {};
    Divisor extents[MOST - 1] = {};
};

/* Sign-extended. */
NDS_ANYWHERE int64_t load(const char *item, int64_t width) {
    switch (width) {
    case 1: return *reinterpret_cast<const int8_t *>(item);
    case 2: return *reinterpret_cast<const int16_t *>(item);
    case 4: return *reinterpret_cast<const int32_t *>(item);
    default: return *reinterpret_cast<const int64_t *>(item);
    }
}

NDS_ANYWHERE void store_index(char *item, int64_t value, int64_t width) {
    if (width == 4) {
        *reinterpret_cast<int32_t *>(item) = static_cast<int32_t>(value);
    } else {
        *reinterpret_cast<int64_t *>(item) = value;
    }
}

/* An item moves in the widest pieces that its size and addresses allow, one to a thread, so that a
 * wide one is read and written by neighbouring threads. */
struct Pieces {
    /* `address_bits` is the OR of every address and step involved. */
    Pieces(int64_t items, int64_t width, int64_t address_bits) {
        int64_t bits = width | address_bits | 16;
        bytes = bits & -bits;
        count = items * (width / bytes);
        per_item = Divisor(width / bytes, count);
    }

    /* Replaces a piece's number by its item's, and returns its offset in that item. */
    NDS_ANYWHERE int64_t split(int64_t &number) const {
        return per_item.peel(number) * bytes;
    }

    NDS_ANYWHERE void copy(char *to, const char *from) const {
        struct alignas(16) Widest {
            int64_t halves[2];
        };
        switch (bytes) {
        case 1: *to = *from; break;
        case 2: copy_as<int16_t>(to, from); break;
        case 4: copy_as<int32_t>(to, from); break;
        case 8: copy_as<int64_t>(to, from); break;
        default: copy_as<Widest>(to, from);
        }
    }

    template <class T> static NDS_ANYWHERE void copy_as(char *to, const char *from) {
        *reinterpret_cast<T *>(to) = *reinterpret_cast<const T *>(from);
    }

    int64_t bytes;
    int64_t count;
    Divisor per_item;
};

inline int64_t bits_of(const void *address) {
    return reinterpret_cast<intptr_t>(address);
}

/* What counts as nonzero. */
struct Truth {
    explicit Truth(const nds_array *array) : bits(nds_truth_bits(array)), width(array->itemsize) {
        bits &= UINT64_MAX >> (64 - 8 * nds_min(width, 8));
    }
    NDS_ANYWHERE bool operator()(const char *item) const {
        return static_cast<uint64_t>(load(item, width) | (width == 16 ? load(item + 8, 8) : 0)) &
               bits;
    }
    uint64_t bits;
    int64_t width;
};

} // namespace nds
