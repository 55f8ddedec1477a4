/* Items as integers of their width, and loads of several at once. */
#pragma once

#include <algorithm>
#include <type_traits>

#include "cuda/layout.cuh"

namespace nds {

template <class Part> struct alignas(8) Pair {
    Part first, second;
};

/* Calls `body` with an item of that many bytes: 1, 2, 4, 8 or 16. */
template <class Body> void by_width(int64_t width, Body body) {
    switch (width) {
    case 1: return body(int8_t{});
    case 2: return body(int16_t{});
    case 4: return body(int32_t{});
    case 8: return body(int64_t{});
    default: return body(Pair<int64_t>{});
    }
}

template <class T> NDS_DEVICE T load_as(const void *item) {
    return *static_cast<const T *>(item);
}

template <class T> NDS_DEVICE void store_as(void *item, T value) {
    *static_cast<T *>(item) = value;
}

/* `bits` are a Truth's. */
template <class Item> NDS_DEVICE bool is_nonzero(Item item, uint64_t bits) {
    return item & static_cast<Item>(bits);
}

NDS_DEVICE bool is_nonzero(Pair<int64_t> item, uint64_t bits) {
    return is_nonzero(item.first | item.second, bits);
}

/* Neighbouring items, which move in one instruction for each 16 bytes. Narrow ones stay packed in
 * words until they are used, since unpacking one waits for its load. */
template <class Item, int N = 16 / sizeof(Item)>
struct alignas(N * sizeof(Item) < 16 ? N * sizeof(Item) : 16) Pack {
    static constexpr int COUNT = N, BITS = 8 * sizeof(Item);
    static constexpr int PER_WORD = BITS < 32 && N * BITS >= 32 ? 32 / BITS : 1;
    std::conditional_t<(PER_WORD > 1), u32, Item> words[N / PER_WORD];

    /* Item `j` is `item_at(j)`. */
    template <class Function> static NDS_DEVICE Pack of(Function item_at) {
        Item items[N];
        NDS_UNROLL
        for (int j = 0; j < N; j++) {
            items[j] = item_at(j);
        }
        Pack pack = {};
        NDS_UNROLL
        for (int j = 0; j < N; j++) {
            if constexpr (PER_WORD > 1) {
                pack.words[j / PER_WORD] |= u32{static_cast<std::make_unsigned_t<Item>>(items[j])}
                                            << j % PER_WORD * BITS;
            } else {
                pack.words[j] = items[j];
            }
        }
        return pack;
    }

    NDS_DEVICE Item operator[](int j) const {
        if constexpr (PER_WORD > 1) {
            return static_cast<Item>(words[j / PER_WORD] >> j % PER_WORD * BITS);
        } else {
            return words[j];
        }
    }

    static NDS_DEVICE bool can_be_at(const void *address) {
        return reinterpret_cast<uintptr_t>(address) % alignof(Pack) == 0;
    }
};

/* Reads any layout a pack at a time, with one load where it can. */
class PackReader {
  public:
    PackReader(const Layout &layout, int64_t width, int count) : layout(layout) {
        bool stays_in_run = !layout.inner || layout.extents[0].by.value % count == 0;
        is_contiguous = stays_in_run && layout.innermost_step() == width;
        is_repeated = stays_in_run && layout.innermost_step() == 0;
    }

    /* `first` is a multiple of N. The last item stands in for any beyond it. */
    template <class Item, int N>
    NDS_DEVICE Pack<Item, N> read(const char *data, int64_t first) const {
        const char *item = data + layout(nds_min(first, layout.size - 1));
        if (is_contiguous && first + N <= layout.size && Pack<Item, N>::can_be_at(item)) {
            return load_as<Pack<Item, N>>(item);
        }
        Item head = load_as<Item>(item);
        if (is_repeated) {
            return Pack<Item, N>::of([&](int) { return head; });
        }
        Pack<Item, N> pack;
        layout.specialize([&](const auto &offset_of) {
            pack = Pack<Item, N>::of([&](int j) {
                return j ? load_as<Item>(data + offset_of(nds_min(first + j, layout.size - 1)))
                         : head;
            });
        });
        return pack;
    }

    Layout layout;

  private:
    bool is_contiguous, is_repeated;
};

/* The start of an array on the device, or a copy of a single item from the host, which then travels
 * among the kernel's arguments. */
class Operand {
  public:
    Operand(nds_cuda_item item, int64_t width)
        : on_device(item.on_host ? nullptr : static_cast<const char *>(item.data)) {
        if (item.on_host && item.data) {
            std::memcpy(bytes, item.data, static_cast<size_t>(width));
        }
    }
    Operand(const nds_array *array, bool is_on_host)
        : Operand({array->data, is_on_host}, array->itemsize) {}

    NDS_ANYWHERE const char *get() const {
        return on_device ? on_device : bytes;
    }
    bool is_surely_zero() const {
        return !on_device && std::all_of(bytes, bytes + 16, [](char byte) { return !byte; });
    }

    const char *on_device;

  private:
    alignas(16) char bytes[16] = {};
};

/* Makes up to so many last axes part of the item, as far as all the arrays are contiguous there. */
template <class... Others>
void widen_items(int trailing_axes, nds_array &array, Others &...others) {
    auto continues = [](const nds_array &a) {
        return a.shape[a.ndim - 1] == 1 || a.strides[a.ndim - 1] == a.itemsize;
    };
    auto widen = [](nds_array &a) { a.itemsize *= a.shape[--a.ndim]; };
    for (; trailing_axes > 0 && (continues(array) && ... && continues(others)); trailing_axes--) {
        (widen(array), ..., widen(others));
    }
}

} // namespace nds
