/* Where an array is nonzero. */
#include "cuda/layout.cuh"
#include "cuda/masks.h"
#include "cuda/sort.cuh"

namespace nds {
namespace {

struct IsHit {
    explicit IsHit(const nds_array *array) : data(array->data), layout(array), truth(array) {}
    NDS_ANYWHERE bool operator()(int64_t position) const {
        return truth(data + layout(position));
    }
    const char *data;
    Layout layout;
    Truth truth;
};

struct CountHit {
    IsHit is_hit;
    u64 *count;
    NDS_DEVICE void operator()(int64_t i) const {
        if (is_hit(i)) {
            atomicAdd(count, u64{1});
        }
    }
};

struct MarkMiss {
    IsHit is_hit;
    u64 *misses, *positions;
    NDS_DEVICE void operator()(int64_t i) const {
        misses[i] = !is_hit(i), positions[i] = i;
    }
};

struct WriteHit {
    const u64 *positions;
    char *out;
    int64_t width;
    NDS_DEVICE void operator()(int64_t hit) const {
        store_index(out + hit * width, positions[hit], width);
    }
};

} // namespace
} // namespace nds

using namespace nds;

nds_status nds_cuda_count_hits(nds_cuda_call *call, const nds_array *array, int64_t limit,
                               int64_t *count, int64_t *searched) {
    return guarded(call, [&](System &system) {
        int64_t *total = system.mailbox();
        u64 *counter;
        Scratch scratch(system, {{counter, 1}});
        system.set_bytes(counter, 0, sizeof *counter);
        for_each(system, *searched = size_of(array), CountHit{IsHit(array), counter});
        system.copy_bytes(total, counter, sizeof *counter);
        system.wait();
        *count = nds_min(*total, limit);
    });
}

nds_status nds_cuda_flatnonzero(nds_cuda_call *call, const nds_array *array, int64_t searched,
                                const nds_array *out) {
    return guarded(call, [&](System &system) {
        Sort<u64, u64> sort(system, searched, 1);
        Scratch scratch(system, sort.rooms());
        for_each(system, searched, MarkMiss{IsHit(array), sort.keys, sort.values});
        sort.run();
        for_each(system, size_of(out), WriteHit{sort.values, out->data, out->itemsize});
    });
}
