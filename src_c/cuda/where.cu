/* A thread writes 16 bytes of the result, and reads each operand as widely as its layout allows. */
#include "cuda/items.cuh"
#include "cuda/masks.h"

namespace nds {
namespace {

template <class Item> struct Where {
    static constexpr int N = Pack<Item>::COUNT;

    struct Source : PackReader {
        Source(const nds_array *array, bool is_on_host)
            : PackReader(Layout(array), array->itemsize, N), operand(array, is_on_host) {}
        Operand operand;
    };

    NDS_DEVICE Pack<int8_t, N> read_flags(int64_t first) const {
        const char *data = condition.operand.get();
        if (truth.width == 1) {
            return condition.template read<int8_t, N>(data, first);
        }
        u32 bits = 0;
        NDS_KEEP_LOOP
        for (int j = 0; j < N && first + j < condition.layout.size; j++) {
            bits |= u32{truth(data + condition.layout(first + j))} << j;
        }
        return Pack<int8_t, N>::of([&](int j) { return static_cast<int8_t>(bits >> j & 1); });
    }

    NDS_DEVICE void operator()(int64_t pack) const {
        int64_t first = pack * N, size = condition.layout.size;
        Pack<Item> if_true = x.template read<Item, N>(x.operand.get(), first);
        Pack<Item> if_false = y.template read<Item, N>(y.operand.get(), first);
        Pack<int8_t, N> flags = read_flags(first);
        auto chosen = Pack<Item>::of([&](int j) { return flags[j] ? if_true[j] : if_false[j]; });
        if (first + N <= size && Pack<Item>::can_be_at(out)) {
            return store_as(out + first, chosen);
        }
        NDS_UNROLL
        for (int j = 0; j < N; j++) {
            if (first + j < size) {
                out[first + j] = chosen[j];
            }
        }
    }

    Source condition, x, y;
    Truth truth;
    Item *out;
};

} // namespace
} // namespace nds

using namespace nds;

nds_status nds_cuda_where(nds_cuda_call *call, const nds_array *operands, const bool *are_on_host,
                          const nds_array *out) {
    return guarded(call, [&](System &system) {
        by_width(out->itemsize, [&](auto item) {
            using Item = decltype(item);
            for_each(system, nds_ceil_div(size_of(out), Where<Item>::N),
                     Where<Item>{{&operands[0], are_on_host[0]},
                                 {&operands[1], are_on_host[1]},
                                 {&operands[2], are_on_host[2]},
                                 Truth(&operands[0]),
                                 reinterpret_cast<Item *>(out->data)});
        });
    });
}
