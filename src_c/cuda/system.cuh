/* One call's device, stream, scratch and errors. The HOST build finds CUDA's headers in
 * tests/emulator. */
#pragma once

#include <cstdio>
#include <cstring>
#include <new>
#include <vector>

#include <cuda_runtime.h>

#include "cuda/call.h"
#include "runtime/compiler.h"

#define NDS_ANYWHERE __host__ __device__ __forceinline__
#define NDS_DEVICE __device__ __forceinline__
#ifdef __CUDACC__
#define NDS_UNROLL _Pragma("unroll")
#define NDS_PRAGMA(text) _Pragma(#text)
#define NDS_UNROLL_BY(count) NDS_PRAGMA(unroll count)
#else
#define NDS_UNROLL
#define NDS_UNROLL_BY(count)
#endif
#define NDS_KEEP_LOOP NDS_UNROLL_BY(1)

namespace nds {

using u32 = uint32_t;
using u64 = unsigned long long; /* the spelling that atomics take */

constexpr int THREADS = 256;

/* Thrown to leave a call with a status. */
struct Failure {
    nds_status status;
    nds_fault fault;
};

[[noreturn]] inline void refuse(const char *reason) {
    throw Failure{NDS_BAD_ARGUMENT, {0, 0, reason}};
}

inline void require(cudaError_t error) {
    if (error != cudaSuccess) {
        cudaGetLastError(); /* or CUB would report it in the next call */
        throw error;
    }
}

/* A block's threads, and the bytes of shared memory, up to 48 KiB, that launch_memory() has. */
struct BlockSize {
    BlockSize(int threads, size_t shared_bytes = 0)
        : threads(threads), shared_bytes(shared_bytes) {}
    int threads;
    size_t shared_bytes;
};

NDS_DEVICE void *launch_memory() {
#ifdef __CUDACC__
    extern __shared__ u64 shared_words[];
    return shared_words;
#else
    return emulator::launch_memory;
#endif
}

class System {
  public:
    static constexpr int MAILBOX_WORDS = 8;

    explicit System(nds_cuda_call *call);
    System(const System &) = delete;
    ~System();

    /* No blocks, no launch. */
    template <class... Parameters, class... Arguments>
    void launch(void (*kernel)(Parameters...), int64_t blocks, BlockSize size,
                const Arguments &...arguments) {
        if (blocks > INT32_MAX) {
            refuse("this is too many items for a GPU; pass them in parts");
        }
        if (blocks > 0) {
            cudaLaunchConfig_t config = {};
            config.gridDim = static_cast<unsigned>(blocks);
            config.blockDim = static_cast<unsigned>(size.threads);
            config.dynamicSmemBytes = size.shared_bytes;
            config.stream = stream;
            require(cudaLaunchKernelEx(&config, kernel, arguments...));
        }
    }

    void set_bytes(void *to, int byte, int64_t bytes);
    /* Either side may be the mailbox. */
    void copy_bytes(void *to, const void *from, int64_t bytes);
    int processors() const;
    bool is_capturing() const;

    /* Zeroed words of host memory that kernels can store to, though not with atomics. Read them
     * after wait(). A call that will wait asks for them first, since that refuses a capture. */
    int64_t *mailbox();
    void wait();

    nds_cuda_call *const call;
    const cudaStream_t stream;

  private:
    int previous_device = 0;
    int64_t *words = nullptr;
    bool has_waited = false;
};

/* One array of a call's scratch. */
struct Room {
    template <class T>
    Room(T *&array, int64_t count)
        : array(&array), bytes(nds_min(count, INT64_MAX >> 12) * static_cast<int64_t>(sizeof(T))) {}
    void *array;
    int64_t bytes;
};
using Rooms = std::vector<Room>;

/* Points some arrays into one block of the caller's allocator, each aligned for any use. An
 * empty one is null.
 *
 *     Scratch scratch(system, {{bits, words}, {counts, tiles}}); */
class Scratch {
  public:
    Scratch(System &system, Rooms some, const Rooms &more = {});
    Scratch(const Scratch &) = delete;
    ~Scratch();

    /* Zeroes the arrays from `first` up to `end` at once. */
    void zero(void *first, const void *end);

  private:
    /* For AddressSanitizer, in the HOST build. */
    void poison_gaps() const;

    System &system;
    Rooms rooms;
    void *block = nullptr;
    int64_t bytes = 0;
};

NDS_DEVICE int64_t thread_number() {
    return int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

template <class Body> __global__ void each(int64_t count, const __grid_constant__ Body body) {
    if (int64_t i = thread_number(); i < count) {
        body(i);
    }
}

/* One thread for each number below `count`. */
template <class Body> void for_each(System &system, int64_t count, const Body &body) {
    system.launch(each<Body>, nds_ceil_div(count, THREADS), THREADS, count, body);
}

/* The body of an entry point: no exception may reach C. */
template <class Work> nds_status guarded(nds_cuda_call *call, Work work) noexcept {
    call->device_error[0] = '\0';
    try {
        System system(call);
        work(system);
        return NDS_OK;
    } catch (const Failure &failure) {
        call->fault = failure.fault;
        return failure.status;
    } catch (const std::bad_alloc &) {
        return NDS_NO_MEMORY;
    } catch (cudaError_t error) {
        std::snprintf(call->device_error, sizeof call->device_error, "%s",
                      cudaGetErrorString(error));
        return NDS_BAD_ARGUMENT;
    }
}

} // namespace nds
