/* Stands in for CUDA's header in the HOST build, which runs the real kernels on the CPU.
 *
 * Blocks run one after another, and their threads are fibers. Each warp, in a random order, runs as
 * far as it can, so a missing barrier is likely to show. Races between blocks, streams and speed
 * are out of reach. Only what sm_75 has belongs here. */
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <functional>

#include "intrinsics.h"

#define __global__
#define __host__
#define __device__
#define __forceinline__ inline
#define __grid_constant__
#define __shared__ static
#define __launch_bounds__(...)
#define __maxnreg__(...)

/* For the tests, which reach them through ctypes. */
extern "C" {
[[gnu::visibility("default")]] extern int64_t nds_emulator_waits, nds_emulator_launches;
[[gnu::visibility("default")]] extern bool nds_emulator_is_capturing;
}

enum cudaError_t { cudaSuccess, cudaErrorInvalidConfiguration, cudaErrorInvalidDevice };
enum cudaStreamCaptureStatus { cudaStreamCaptureStatusNone, cudaStreamCaptureStatusActive };
enum cudaMemcpyKind { cudaMemcpyDefault };
enum cudaDeviceAttr { cudaDevAttrMultiProcessorCount };
enum { cudaHostAllocPortable = 1, cudaHostAllocMapped = 2 };
using cudaStream_t = struct Stream *;

struct cudaLaunchConfig_t {
    dim3 gridDim, blockDim;
    size_t dynamicSmemBytes;
    cudaStream_t stream;
};

namespace emulator {
/* So few processors that small arrays are shared out as large ones are on a GPU. */
constexpr int DEVICES = 2, PROCESSORS = 2;
inline thread_local int device;
inline thread_local cudaError_t last_error;
inline void *launch_memory;

void run(const cudaLaunchConfig_t &config, const std::function<void()> &kernel);
} // namespace emulator

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *config, void (*kernel)(Parameters...),
                               const Arguments &...arguments) {
    static_assert((sizeof(Parameters) + ... + 0) <= 4096);
    dim3 grid = config->gridDim, block = config->blockDim;
    if (!grid.x || grid.x > INT32_MAX || !block.x || block.x > 1024 || block.x % 32 ||
        config->dynamicSmemBytes > 48 << 10) {
        return emulator::last_error = cudaErrorInvalidConfiguration;
    }
    emulator::run(*config, [&] { kernel(arguments...); });
    return cudaSuccess;
}

inline cudaError_t cudaGetLastError() {
    return std::exchange(emulator::last_error, cudaSuccess);
}
inline const char *cudaGetErrorString(cudaError_t error) {
    return error == cudaErrorInvalidDevice ? "invalid device ordinal" : "invalid configuration";
}
inline cudaError_t cudaGetDevice(int *device) {
    *device = emulator::device;
    return cudaSuccess;
}
inline cudaError_t cudaSetDevice(int device) {
    if (device >= emulator::DEVICES) {
        return emulator::last_error = cudaErrorInvalidDevice;
    }
    emulator::device = device;
    return cudaSuccess;
}
inline cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr, int) {
    *value = emulator::PROCESSORS;
    return cudaSuccess;
}
inline cudaError_t cudaStreamIsCapturing(cudaStream_t, cudaStreamCaptureStatus *status) {
    *status = cudaStreamCaptureStatus(nds_emulator_is_capturing);
    return cudaSuccess;
}
inline cudaError_t cudaStreamSynchronize(cudaStream_t) {
    __atomic_fetch_add(&nds_emulator_waits, 1, __ATOMIC_RELAXED);
    return cudaSuccess;
}
inline cudaError_t cudaHostAlloc(void **block, size_t bytes, unsigned) {
    *block = std::malloc(bytes);
    return cudaSuccess;
}
inline cudaError_t cudaMemsetAsync(void *to, int byte, size_t bytes, cudaStream_t) {
    std::memset(to, byte, bytes);
    return cudaSuccess;
}
inline cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind,
                                   cudaStream_t) {
    std::memcpy(to, from, bytes);
    return cudaSuccess;
}
