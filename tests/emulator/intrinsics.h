/* What device code can call. The functions of a warp need all 32 of its threads. */
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <utility>

struct dim3 {
    unsigned x;
    dim3(unsigned x = 1) : x(x) {}
};
struct alignas(8) uint2 {
    uint32_t x, y;
};
struct alignas(16) uint4 {
    uint32_t x, y, z, w;
};
extern dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace emulator {
/* What the threads of a warp posted. */
struct Posts {
    uint64_t values[32];
    uint32_t are_nonzero;
};
const Posts &exchange(uint32_t mask, uint64_t value);

template <class To, class From> To bits_as(From from) {
    static_assert(sizeof(From) <= 8 && sizeof(To) <= 8);
    To to{};
    std::memcpy(&to, &from, sizeof to < sizeof from ? sizeof to : sizeof from);
    return to;
}
template <class T> T value_from(unsigned thread, uint32_t mask, T own) {
    return bits_as<T>(exchange(mask, bits_as<uint64_t>(own)).values[thread % 32]);
}
} // namespace emulator

/* NDSIFT_SKIP_BARRIER=file.cu:line leaves one out, to show that the tests would notice. */
void __syncthreads(const char *file = __builtin_FILE(), int line = __builtin_LINE());
void __syncwarp(const char *file = __builtin_FILE(), int line = __builtin_LINE());

template <class T> T __shfl_sync(uint32_t mask, T value, int from) {
    return emulator::value_from(from, mask, value);
}
template <class T> T __shfl_up_sync(uint32_t mask, T value, unsigned by) {
    return emulator::value_from(threadIdx.x - (threadIdx.x % 32 < by ? 0 : by), mask, value);
}
template <class T> T __shfl_down_sync(uint32_t mask, T value, unsigned by) {
    return emulator::value_from(threadIdx.x + (threadIdx.x % 32 + by < 32 ? by : 0), mask, value);
}
template <class T> T __shfl_xor_sync(uint32_t mask, T value, int flip) {
    return emulator::value_from(threadIdx.x ^ flip, mask, value);
}
inline uint32_t __ballot_sync(uint32_t mask, bool flag) {
    return emulator::exchange(mask, flag).are_nonzero;
}
inline bool __any_sync(uint32_t mask, bool flag) {
    return __ballot_sync(mask, flag);
}
inline bool __all_sync(uint32_t mask, bool flag) {
    return !__ballot_sync(mask, !flag);
}
inline uint32_t __match_any_sync(uint32_t mask, uint64_t value) {
    const emulator::Posts &posts = emulator::exchange(mask, value);
    uint32_t alike = 0;
    for (int thread = 0; thread < 32; thread++) {
        alike |= uint32_t{posts.values[thread] == value} << thread;
    }
    return alike;
}

template <class T> T min(T a, T b) {
    return b < a ? b : a;
}
template <class T> T max(T a, T b) {
    return a < b ? b : a;
}

template <class T> T atomicExch(T *cell, T value) {
    return std::exchange(*cell, value);
}
template <class T> T atomicCAS(T *cell, T expected, T value) {
    return atomicExch(cell, *cell == expected ? value : *cell);
}
template <class T> T atomicAdd(T *cell, T value) {
    return atomicExch(cell, T(*cell + value));
}
template <class T> T atomicOr(T *cell, T value) {
    return atomicExch(cell, T(*cell | value));
}
template <class T> T atomicMin(T *cell, T value) {
    return atomicExch(cell, min(*cell, value));
}
template <class T> T atomicMax(T *cell, T value) {
    return atomicExch(cell, max(*cell, value));
}

template <class T> T __ldg(const T *item) {
    return *item;
}
inline int __popc(uint32_t bits) {
    return __builtin_popcount(bits);
}
inline int __ffs(uint32_t bits) {
    return __builtin_ffs(bits);
}
inline int __clz(uint32_t bits) {
    return bits ? __builtin_clz(bits) : 32;
}
inline int __clzll(uint64_t bits) {
    return bits ? __builtin_clzll(bits) : 64;
}
inline uint32_t __umulhi(uint32_t a, uint32_t b) {
    return uint64_t{a} * b >> 32;
}
inline float __uint_as_float(uint32_t bits) {
    return emulator::bits_as<float>(bits);
}
inline uint32_t __float_as_uint(float value) {
    return emulator::bits_as<uint32_t>(value);
}
inline double __longlong_as_double(long long bits) {
    return emulator::bits_as<double>(bits);
}
inline long long __double_as_longlong(double value) {
    return emulator::bits_as<long long>(value);
}
