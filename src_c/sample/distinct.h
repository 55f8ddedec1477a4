/* A uniform sample without replacement: the first `size` steps of a Fisher-Yates shuffle of the
 * list 0 .. n-1. Step i swaps position i with a random "partner" position in [i, n), and draws the
 * item that is then at i. */
#ifndef NDS_DISTINCT_H
#define NDS_DISTINCT_H

#include "sample/random.h"

/* For 1 <= size <= stream.n. Time and memory follow `size`. */
nds_status nds_draw_distinct(nds_random stream, int64_t size, int64_t *out);

/* Replaces the partners of the first `size` steps by those steps' draws. Unless `threaded`, it
 * stays on this thread. */
nds_status nds_swap_partners(int64_t *partners, int64_t size, int64_t n, bool threaded);

/* The method that nds_swap_partners() uses on many threads, for size < 2**31. */
nds_status nds_swap_partners_in_parallel(int64_t *partners, int64_t size, int64_t n);

/* Whether a sample is so large a part of the population that it pays to store every position. */
NDS_INLINE bool nds_is_dense_sample(int64_t size, int64_t n) {
    return n / 16 <= size;
}

/* Fibonacci hashing. */
NDS_INLINE uint64_t nds_hash_position(int64_t position) {
    return (uint64_t)position * UINT64_C(0x9E3779B97F4A7C15);
}

#endif
