/* Finding the distinct keys of a list that fits the cache, on one thread. */
#ifndef NDS_RANK_KEYS_H
#define NDS_RANK_KEYS_H

#include "runtime/compiler.h"

/* The scratch that is needed for up to n keys. It is a multiple of 8 bytes. */
int64_t nds_rank_keys_bytes(int64_t n);

/* Replaces the first of 1 <= n < 2**31 keys with the distinct ones in rising order, and returns how
 * many those are. Unless `ranks` is NULL, it gets each original key's place among them. */
int64_t nds_rank_keys(int64_t *keys, int64_t n, uint32_t *ranks, char *scratch, uint64_t seed);

#endif
