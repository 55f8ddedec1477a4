/* The few things that C11 has no portable spelling for. */
#ifndef NDS_COMPILER_H
#define NDS_COMPILER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "ndsift needs a little-endian CPU"
#endif

#define NDS_CACHE_LINE 64

/* NDS_INLINE is forced, so that a body called with a constant width is compiled for that width.
 * NDS_INDEPENDENT says that no iteration of the next loop depends on another. NDS_ON_LOAD starts a
 * function that runs when the library is loaded. */
#ifdef __CUDACC__
#define NDS_INLINE static inline __host__ __device__

NDS_INLINE int nds_highest_bit(uint64_t word) {
#ifdef __CUDA_ARCH__
    return 63 - __clzll((long long)word);
#else
    return 63 - __builtin_clzll(word);
#endif
}

NDS_INLINE uint64_t nds_multiply_high(uint64_t a, uint64_t b) {
    return (uint64_t)((unsigned __int128)a * b >> 64);
}

#elif defined(_MSC_VER)
#include <intrin.h>
#define NDS_INLINE static __forceinline
#define NDS_NOINLINE __declspec(noinline)
#define NDS_UNLIKELY(condition) (condition)
#define NDS_INDEPENDENT __pragma(loop(ivdep))
#ifdef _M_X64
#define NDS_PREFETCH(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#else
#define NDS_PREFETCH(address) __prefetch(address)
#endif
#pragma section(".CRT$XCU", read)
#define NDS_ON_LOAD(name)                                                                          \
    static void name(void);                                                                        \
    __pragma(comment(linker, "/include:nds_" #name))                                               \
        __declspec(allocate(".CRT$XCU")) void (*nds_##name)(void) = name;                          \
    static void name(void)

NDS_INLINE int nds_popcount(uint64_t word) {
#ifdef __AVX2__
    return (int)__popcnt64(word);
#else
    word -= word >> 1 & UINT64_MAX / 3;
    word = (word & UINT64_MAX / 5) + (word >> 2 & UINT64_MAX / 5);
    return (int)(((word + (word >> 4)) & UINT64_MAX / 17) * (UINT64_MAX / 255) >> 56);
#endif
}

NDS_INLINE int nds_lowest_bit(uint64_t word) {
    unsigned long bit;
    _BitScanForward64(&bit, word);
    return (int)bit;
}

NDS_INLINE int nds_highest_bit(uint64_t word) {
    unsigned long bit;
    _BitScanReverse64(&bit, word);
    return (int)bit;
}

NDS_INLINE uint64_t nds_multiply_high(uint64_t a, uint64_t b) {
    return __umulh(a, b);
}

#else
#define NDS_INLINE static inline __attribute__((always_inline))
#define NDS_NOINLINE __attribute__((noinline))
#define NDS_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#ifdef __clang__
#define NDS_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define NDS_INDEPENDENT _Pragma("GCC ivdep")
#endif
#define NDS_PREFETCH(address) __builtin_prefetch(address)
#define NDS_ON_LOAD(name) __attribute__((constructor)) static void name(void)

NDS_INLINE int nds_popcount(uint64_t word) {
    return __builtin_popcountll(word);
}

/* For this and the next, `word` must not be zero. */
NDS_INLINE int nds_lowest_bit(uint64_t word) {
    return __builtin_ctzll(word);
}

NDS_INLINE int nds_highest_bit(uint64_t word) {
    return 63 - __builtin_clzll(word);
}

NDS_INLINE uint64_t nds_multiply_high(uint64_t a, uint64_t b) {
    return (uint64_t)(__extension__((unsigned __int128)a * b) >> 64);
}
#endif

/* The least k with value <= 2**k. */
NDS_INLINE int nds_ceil_log2(uint64_t value) {
    return value <= 1 ? 0 : nds_highest_bit(value - 1) + 1;
}

NDS_INLINE int64_t nds_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

NDS_INLINE int64_t nds_max(int64_t a, int64_t b) {
    return a > b ? a : b;
}

NDS_INLINE int64_t nds_abs(int64_t a) {
    return a < 0 ? -a : a;
}

NDS_INLINE int64_t nds_clamp(int64_t value, int64_t low, int64_t high) {
    return nds_min(nds_max(value, low), high);
}

NDS_INLINE int64_t nds_ceil_div(int64_t a, int64_t b) {
    return a / b + (a % b != 0);
}

#endif
