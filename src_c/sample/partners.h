/* What the serial and the parallel method of sample/distinct.h share. */
#ifndef NDS_PARTNERS_H
#define NDS_PARTNERS_H

#include "ndsift.h"
#include "runtime/compiler.h"

/* Whether a sample is so large a part of the population that it pays to store every position. */
NDS_INLINE bool nds_is_dense_sample(int64_t size, int64_t n) {
    return n / 16 <= size;
}

/* Fibonacci hashing. */
NDS_INLINE uint64_t nds_hash_position(int64_t position) {
    return (uint64_t)position * UINT64_C(0x9E3779B97F4A7C15);
}

#endif
