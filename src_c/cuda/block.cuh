/* What the threads of a warp or a block work out together. All of them must make the call. */
#pragma once

#include "cuda/system.cuh"

namespace nds {

constexpr u32 WHOLE_WARP = ~0u;

/* The sum over the threads before this one. A kernel may call it once for each type. */
template <class T> NDS_DEVICE T block_scan(T value, T &total) {
    __shared__ T of_warp[32];
    u32 thread = threadIdx.x % 32, warp = threadIdx.x / 32;
    T sum = value;
    NDS_UNROLL
    for (u32 step = 1; step < 32; step *= 2) {
        T other = __shfl_up_sync(WHOLE_WARP, sum, step);
        sum += thread >= step ? other : 0;
    }
    if (thread == 31) {
        of_warp[warp] = sum;
    }
    __syncthreads();
    total = 0;
    for (u32 other = 0; other < blockDim.x / 32; other++) {
        sum += other < warp ? of_warp[other] : 0;
        total += of_warp[other];
    }
    return sum - value;
}

} // namespace nds
