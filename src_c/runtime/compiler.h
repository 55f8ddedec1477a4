/* The few things that C11 has no portable spelling for. */
#ifndef NDS_COMPILER_H
#define NDS_COMPILER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "ndsift needs a little-endian CPU"
#endif

/* Forced, so that a body called with a constant width is compiled for that width. */
#define NDS_INLINE static inline __attribute__((always_inline))
#define NDS_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define NDS_PREFETCH(address) __builtin_prefetch(address)
#ifdef __clang__
#define NDS_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define NDS_INDEPENDENT _Pragma("GCC ivdep") /* no iteration of this loop depends on another */
#endif
#define NDS_CACHE_LINE 64

NDS_INLINE int nds_popcount(uint64_t word) {
    return __builtin_popcountll(word);
}

/* `word` must not be zero. */
NDS_INLINE int nds_lowest_bit(uint64_t word) {
    return __builtin_ctzll(word);
}

/* The least k with value <= 2**k. */
NDS_INLINE int nds_ceil_log2(uint64_t value) {
    return value <= 1 ? 0 : 64 - __builtin_clzll(value - 1);
}

NDS_INLINE uint64_t nds_multiply_high(uint64_t a, uint64_t b) {
    return (uint64_t)(__extension__((unsigned __int128)a * b) >> 64);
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
