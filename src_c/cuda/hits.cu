/* Where an array is nonzero. */
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/iterator/tabulate_output_iterator.h>

#include "cuda/layout.cuh"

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

/* Hits past the limit are dropped. */
struct WriteHit {
    char *out;
    int64_t width;
    int64_t room;
    NDS_ANYWHERE void operator()(int64_t hit, int64_t position) const {
        if (hit < room) {
            store_index(out + hit * width, position, width);
        }
    }
};

} // namespace
} // namespace nds

using namespace nds;

nds_status nds_cuda_count_hits(nds_cuda_call *call, const nds_array *array, int64_t limit,
                               int64_t *count, int64_t *searched) {
    return guarded(call, [&](System &system) {
        IsHit is_hit(array);
        int64_t size = is_hit.layout.size;
        for (*count = *searched = 0; *searched < size && *count < limit;) {
            /* Under a limit each wave doubles the reach, so that few wait for the device. */
            int64_t wave = limit < size ? nds_max(*searched, 1 << 20) : size;
            Counting first(*searched);
            *searched += nds_min(wave, size - *searched);
            *count += thrust::count_if(system.policy(), first, Counting(*searched), is_hit);
        }
        *count = nds_min(*count, limit);
    });
}

nds_status nds_cuda_flatnonzero(nds_cuda_call *call, const nds_array *array, int64_t searched,
                                const nds_array *out) {
    return guarded(call, [&](System &system) {
        auto hits =
            thrust::make_tabulate_output_iterator(WriteHit{out->data, out->itemsize, size_of(out)});
        thrust::copy_if(system.policy(), Counting(0), Counting(searched), hits, IsHit(array));
    });
}
