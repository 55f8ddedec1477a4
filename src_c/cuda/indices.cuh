/* Reading the caller's indices. A bad one is never used as an address, so the context survives. */
#pragma once

#include "cuda/kernels.h"
#include "cuda/layout.cuh"

namespace nds {

struct Indices {
    enum : int64_t { BAD = -1, MISSING = -2 };

    Indices(const nds_array *array, int64_t bound, nds_mode mode, bool may_be_missing = false)
        : data(array->data), layout(array), width(array->itemsize), bound(bound), mode(mode),
          is_signed(array->kind == NDS_INT), may_be_missing(may_be_missing) {}

    /* In [0, bound), or else BAD or MISSING. */
    NDS_ANYWHERE int64_t operator()(int64_t position) const {
        return checked(load(data + layout(position), width));
    }

    NDS_ANYWHERE int64_t checked(int64_t value) const {
        if (!is_signed && width < 8) {
            value &= (INT64_C(1) << 8 * width) - 1;
        }
        bool negative = is_signed && value < 0;
        if (value >= 0 && value < bound) {
            return value;
        }
        if (negative && may_be_missing) {
            return MISSING;
        }
        if (mode == NDS_WRAP && bound > 0) {
            return negative ? bound - 1 - ~value % bound
                            : static_cast<int64_t>(static_cast<uint64_t>(value) %
                                                   static_cast<uint64_t>(bound));
        }
        if (mode == NDS_CLIP && bound > 0) {
            return negative ? 0 : bound - 1;
        }
        return mode == NDS_FROM_END && negative && value >= -bound ? value + bound : BAD;
    }

    bool can_be_bad() const {
        return layout.size > 0 && (bound == 0 || mode == NDS_STRICT || mode == NDS_FROM_END);
    }

    const char *data;
    Layout layout;
    int64_t width;
    int64_t bound;
    nds_mode mode;
    bool is_signed;
    bool may_be_missing;
};

template <class Function> struct KeepLowest {
    Function function;
    u64 *lowest;
    NDS_DEVICE void operator()(int64_t i) const {
        if (u64 value = static_cast<u64>(function(i)); value < INT64_MAX && value < *lowest) {
            atomicMin(lowest, value);
        }
    }
};

/* The lowest value of a function over [0, count), or INT64_MAX. None may be negative. */
template <class Function> int64_t lowest_of(System &system, int64_t count, Function function) {
    int64_t *answer = system.mailbox() + 1;
    u64 *lowest;
    Scratch scratch(system, {{lowest, 1}});
    system.set_bytes(lowest, 0xFF, sizeof *lowest);
    for_each(system, count, KeepLowest<Function>{function, lowest});
    system.copy_bytes(answer, lowest, sizeof *lowest);
    system.wait();
    return *answer & INT64_MAX;
}

struct PositionIfBad {
    Indices indices;
    NDS_ANYWHERE int64_t operator()(int64_t position) const {
        return indices(position) == Indices::BAD ? position : INT64_MAX;
    }
};

inline int64_t first_bad(System &system, const Indices &indices) {
    return lowest_of(system, indices.layout.size, PositionIfBad{indices});
}

inline void require_in_bounds(System &system, const Indices &indices) {
    int64_t position = indices.can_be_bad() ? first_bad(system, indices) : INT64_MAX;
    if (position != INT64_MAX) {
        throw Failure{NDS_OUT_OF_BOUNDS, {position, 0, nullptr}};
    }
}

/* A kernel sets this when it meets a bad index. Only then is a second pass spent on finding the
 * first. All writers store the same value, so they need no atomics. Where no index can be bad there
 * is no flag, and so no wait for the stream to read it. */
class Alarm {
  public:
    Alarm(System &system, bool can_be_bad)
        : system(system), flag(can_be_bad ? reinterpret_cast<int *>(system.mailbox()) : nullptr) {}
    int *get() const {
        return flag;
    }
    bool is_set() const {
        return flag && (system.wait(), *flag != 0);
    }
    void check(const Indices &indices) const {
        if (is_set()) {
            require_in_bounds(system, indices);
        }
    }

  private:
    System &system;
    int *flag;
};

} // namespace nds
