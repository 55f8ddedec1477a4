#include "cuda/sort.cuh"

#include <cub/device/device_radix_sort.cuh>

namespace nds {

template <class Key, class Value> void Sort<Key, Value>::run(int key_bits) {
    if (count > 0 && key_bits > 0) {
        cub::DoubleBuffer<Key> both_keys(keys, spare_keys);
        cub::DoubleBuffer<Value> both_values(values, spare_values);
        require(cub::DeviceRadixSort::SortPairs(space, space_bytes, both_keys, both_values, count,
                                                0, key_bits, system.stream));
        keys = both_keys.d_buffers[both_keys.selector];
        spare_keys = both_keys.d_buffers[!both_keys.selector];
        values = both_values.d_buffers[both_values.selector];
        spare_values = both_values.d_buffers[!both_values.selector];
    }
}

template class Sort<uint16_t, u32>;
template class Sort<uint16_t, u64>;
template class Sort<u32, u32>;
template class Sort<u64, u64>;

} // namespace nds
