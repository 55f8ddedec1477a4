/* Stands in for CUB's stable sort. */
#pragma once

#include <numeric>

#include <cuda_runtime.h>

namespace cub {

template <class T> struct DoubleBuffer {
    DoubleBuffer(T *current, T *alternate) : d_buffers{current, alternate} {}
    T *d_buffers[2];
    int selector = 0;
};

struct DeviceRadixSort {
    template <class Key, class Value>
    static cudaError_t SortPairs(void *space, size_t &bytes, DoubleBuffer<Key> &keys,
                                 DoubleBuffer<Value> &values, int64_t count, int first_bit,
                                 int end_bit, cudaStream_t) {
        if (!space) {
            bytes = 100;
            return cudaSuccess;
        }
        std::memset(space, 0xAB, bytes);
        for (int bit = first_bit; bit < end_bit; bit += 8) {
            Key *from = keys.d_buffers[keys.selector], *to = keys.d_buffers[!keys.selector];
            auto digit = [&](int64_t i) {
                return from[i] >> bit & ~(~0u << min(end_bit - bit, 8));
            };
            int64_t starts[257] = {};
            for (int64_t i = 0; i < count; i++) {
                starts[digit(i) + 1]++;
            }
            std::partial_sum(starts, starts + 256, starts);
            for (int64_t i = 0; i < count; i++) {
                int64_t place = starts[digit(i)]++;
                to[place] = from[i];
                values.d_buffers[!values.selector][place] = values.d_buffers[values.selector][i];
            }
            keys.selector ^= 1, values.selector ^= 1;
        }
        return cudaGetLastError();
    }
};

} // namespace cub
