/* All that differs between the device build and the host build: policy, stream and allocator. */
#pragma once

#include <cstdio>
#include <cstring>
#include <new>
#include <stdexcept>

#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>

#include "cuda/kernels.h"
#include "runtime/compiler.h"

#ifdef __CUDACC__
#define NDS_ANYWHERE __host__ __device__ __forceinline__
#define NDS_UNROLL _Pragma("unroll")
#else
#define NDS_ANYWHERE inline
#define NDS_UNROLL
#endif

namespace nds {

using Counting = thrust::counting_iterator<int64_t>;

/* Thrown to leave a kernel with a status. */
struct Failure {
    nds_status status;
    nds_fault fault;
};

/* The caller's allocator, in the form that Thrust takes for its temporaries. */
struct Allocator {
    using value_type = char;
    nds_cuda_call *call;

    char *allocate(std::ptrdiff_t bytes) const {
        void *block = call->allocate(call->allocator, static_cast<size_t>(nds_max(bytes, 1)));
        if (!block) {
            throw std::bad_alloc();
        }
        return static_cast<char *>(block);
    }
    void deallocate(char *block, size_t) const {
        call->release(call->allocator, block);
    }
};

template <class T> class Scratch {
  public:
    Scratch(Allocator from, int64_t count)
        : from(from), block(from.allocate(count * static_cast<int64_t>(sizeof(T)))) {}
    Scratch(const Scratch &) = delete;
    ~Scratch() {
        from.deallocate(block, 0);
    }
    T *get() const {
        return reinterpret_cast<T *>(block);
    }

  private:
    Allocator from;
    char *block;
};

#ifdef __CUDACC__
class System {
  public:
    explicit System(nds_cuda_call *call)
        : allocator{call}, stream(static_cast<cudaStream_t>(call->stream)) {
        require(cudaGetDevice(&previous));
        if (previous != call->device) {
            require(cudaSetDevice(call->device));
        }
    }
    ~System() {
        if (previous != allocator.call->device) {
            cudaSetDevice(previous);
        }
    }
    auto policy() {
        return thrust::cuda::par_nosync(allocator).on(stream);
    }
    /* Waits for the work before it. */
    template <class T> T read(const T *source) {
        T value;
        require(cudaMemcpyAsync(&value, source, sizeof value, cudaMemcpyDeviceToHost, stream));
        require(cudaStreamSynchronize(stream));
        return value;
    }
    Allocator allocator;

  private:
    static void require(cudaError_t error) {
        if (error != cudaSuccess) {
            throw std::runtime_error(cudaGetErrorString(error));
        }
    }
    cudaStream_t stream;
    int previous = 0;
};
#else
class System {
  public:
    explicit System(nds_cuda_call *call) : allocator{call} {}
    auto policy() {
        return thrust::device(allocator);
    }
    template <class T> T read(const T *source) {
        return *source;
    }
    Allocator allocator;
};
#endif

template <class Body> void for_each(System &system, int64_t count, Body body) {
    if (count > 0) {
        thrust::for_each_n(system.policy(), Counting(0), count, body);
    }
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
    } catch (const std::exception &error) {
        std::snprintf(call->device_error, sizeof call->device_error, "%s", error.what());
    } catch (...) {
        std::strcpy(call->device_error, "an unknown exception");
    }
    return NDS_BAD_ARGUMENT;
}

} // namespace nds
