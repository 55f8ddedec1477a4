/* What the methods of top_k share. */
#pragma once

#include "cuda/ranker.cuh"

namespace nds {

struct Lanes {
    NDS_DEVICE const char *start_of(int64_t lane) const {
        return data + starts(lane);
    }
    const char *data;
    Layout starts, items;
};

/* Both results are (outer, k, inner), and a lane's number counts (outer, inner). */
struct Winners {
    template <class Item>
    NDS_DEVICE void write(const Lanes &lanes, int64_t lane, int64_t place, int64_t position) const {
        Item item = load_as<Item>(lanes.start_of(lane) + lanes.items(position));
        int64_t within = inner.peel(lane);
        int64_t at = (lane * k + place) * static_cast<int64_t>(inner.by.value) + within;
        store_as(values + at * sizeof(Item), item);
        indices[at] = position;
    }
    char *values;
    int64_t *indices, k;
    Divisor inner;
};

void top_k_by_sorting(System &system, const nds_array *array, unsigned options, const Lanes &lanes,
                      const Winners &winners);

} // namespace nds
