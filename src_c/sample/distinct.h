/* A uniform sample without replacement: the first `size` steps of a Fisher-Yates shuffle of the
 * list 0 .. n-1. Step i swaps position i with a random "partner" position in [i, n), and draws the
 * item that is then at i. */
#ifndef NDS_DISTINCT_H
#define NDS_DISTINCT_H

#include "sample/partners.h"
#include "sample/random.h"

/* For 1 <= size <= stream.n. Time and memory follow `size`. */
nds_status nds_draw_distinct(nds_random stream, int64_t size, int64_t *out);

/* Replaces the partners of the first `size` steps by those steps' draws. Unless `threaded`, it
 * stays on this thread. */
nds_status nds_swap_partners(int64_t *partners, int64_t size, int64_t n, bool threaded);

#endif
