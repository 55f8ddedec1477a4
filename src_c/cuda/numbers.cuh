/* Numbers whose type is known only at run time. Every thread takes the same branches. */
#pragma once

#include "array/floats.h"
#include "cuda/items.cuh"

namespace nds {

constexpr u64 DOUBLE_NAN = u64{0x7FF8} << 48;

template <class T, int N, class Offset>
NDS_DEVICE void load_all_as(int64_t (&bits)[N], const char *data, const Offset &offset) {
    NDS_UNROLL
    for (int j = 0; j < N; j++) {
        bits[j] = *reinterpret_cast<const T *>(data + offset(j, int64_t{sizeof(T)}));
    }
}

/* The branch is outside the loop, so that all the loads are in flight at once. */
template <int N, class Offset>
NDS_DEVICE void load_all(int64_t (&bits)[N], const char *data, int width, const Offset &offset) {
    switch (width) {
    case 1: load_all_as<int8_t>(bits, data, offset); break;
    case 2: load_all_as<int16_t>(bits, data, offset); break;
    case 4: load_all_as<int32_t>(bits, data, offset); break;
    default: load_all_as<int64_t>(bits, data, offset);
    }
}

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

    NDS_DEVICE int fraction_bits() const {
        return width == 8 ? 52 : width == 4 ? 23 : kind == NDS_BFLOAT ? 7 : 10;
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
                            : nds_short_float_of(bits, fraction_bits());
    }

    bool is_complex = false;
    nds_kind kind = NDS_OPAQUE;
    int width = 0;
    int64_t own_bits = 0; /* clears what load() extends an unsigned integer with */
};

/* Items are aligned to their width, but those of 16 bytes only to 8. */
NDS_DEVICE void copy_item(char *to, const char *from, int width) {
    store(to, load(from, width), width);
    if (width == 16) {
        store(to + 8, load(from + 8, 8), 8);
    }
}

/* Sets all of a contiguous array. */
void fill(System &system, const Operand &item, const nds_array *out);

} // namespace nds
