/* Numbers whose type is known only at run time. Every thread takes the same branches. */
#pragma once

#include <algorithm>

#include "array/floats.h"
#include "cuda/layout.cuh"

namespace nds {

constexpr u64 DOUBLE_NAN = u64{0x7FF8} << 48;

NDS_DEVICE void store(char *item, int64_t bits, int width) {
    switch (width) {
    case 1: *reinterpret_cast<int8_t *>(item) = static_cast<int8_t>(bits); break;
    case 2: *reinterpret_cast<int16_t *>(item) = static_cast<int16_t>(bits); break;
    default: store_index(item, bits, width);
    }
}

/* A real type. A complex item is two such numbers. Its bits are as load() gives them. */
struct Number {
    Number() = default;
    explicit Number(const nds_array *array)
        : is_complex(array->kind == NDS_COMPLEX), kind(is_complex ? NDS_FLOAT : array->kind),
          width(static_cast<int>(array->itemsize) >> is_complex),
          own_bits(kind == NDS_INT ? -1 : static_cast<int64_t>(UINT64_MAX >> (64 - 8 * width))) {}

    NDS_ANYWHERE bool is_float() const {
        return kind == NDS_FLOAT || kind == NDS_BFLOAT;
    }

    NDS_DEVICE int64_t integer(int64_t bits) const {
        return kind == NDS_BOOL ? bits != 0 : bits & own_bits;
    }

    NDS_DEVICE double real(int64_t bits) const {
        u32 low = static_cast<u32>(bits);
        if (kind == NDS_FLOAT) {
            return width == 4   ? __uint_as_float(low)
                   : width == 8 ? __longlong_as_double(bits)
                                : nds_float_of_half(low);
        }
        return kind == NDS_BFLOAT ? __uint_as_float(low << 16)
               : kind == NDS_INT  ? static_cast<double>(bits)
                                  : static_cast<double>(static_cast<u64>(integer(bits)));
    }

    /* The bits of the nearest float of this type. */
    NDS_DEVICE int64_t rounded(double value) const {
        int64_t bits = __double_as_longlong(value);
        return width == 8   ? bits
               : width == 4 ? __float_as_uint(static_cast<float>(value))
                            : nds_short_float_of(bits, kind == NDS_BFLOAT ? 7 : 10);
    }

    bool is_complex = false;
    nds_kind kind = NDS_OPAQUE;
    int width = 0;
    int64_t own_bits = 0; /* clears what load() extends an unsigned integer with */
};

inline bool is_packed(const Layout &layout, int64_t width) {
    return layout.size <= 1 || (layout.inner == 0 && layout.outer_step == width);
}

/* One item, such as a fill. If it is in host memory, it travels among the kernel's parameters. */
struct Item {
    Item(nds_cuda_item item, int64_t width)
        : on_device(item.on_host ? nullptr : static_cast<const char *>(item.data)) {
        if (item.on_host && item.data) {
            std::memcpy(bytes, item.data, static_cast<size_t>(width));
        }
    }
    NDS_ANYWHERE const char *get() const {
        return on_device ? on_device : bytes;
    }
    bool is_surely_zero() const {
        return !on_device && std::all_of(bytes, bytes + 16, [](char byte) { return !byte; });
    }

    alignas(16) char bytes[16] = {};
    const char *on_device;
};

/* Items are aligned to their width, but those of 16 bytes only to 8. */
NDS_DEVICE void copy_item(char *to, const char *from, int width) {
    store(to, load(from, width), width);
    if (width == 16) {
        store(to + 8, load(from + 8, 8), 8);
    }
}

/* Sets all of a contiguous array. */
void fill(System &system, const Item &item, const nds_array *out);

} // namespace nds
