/* A hash table that gives each distinct key a code, counting from 0 in order of first appearance.
 * It uses open addressing with linear probing, and belongs to one thread. */
#ifndef NDS_KEY_TABLE_H
#define NDS_KEY_TABLE_H

#include "runtime/compiler.h"

/* The most keys that are read or looked up at once. */
enum { NDS_KEY_BATCH = 512 };

typedef struct {
    int64_t *keys;   /* The distinct keys, by code. */
    int64_t count;   /* How many there are. */
    int64_t limit;   /* Beyond this many the table is of no use to its owner. */
    uint32_t *slots; /* Each holds a code plus one, or 0 if it is empty. */
    int slot_bits;
    uint64_t seed;
} nds_key_table;

/* The memory that a table with this limit needs. */
int64_t nds_key_table_bytes(int64_t limit);

/* `memory` is aligned to 8 bytes. The seed changes the speed, and never a code. */
nds_key_table nds_key_table_in(char *memory, int64_t limit, uint64_t seed);

/* Looks up a batch of keys, and adds those that are new. Returns false if the table has passed its
 * limit, or if its first batch has so few repeats that it surely will. It must not be used again.
 */
bool nds_encode_keys(nds_key_table *table, const int64_t *keys, int64_t n, uint32_t *codes);

/* A bijection in which every bit of the input reaches the top bits of the output. So keys that
 * share their low bits, or lie evenly spaced, collide no more often than random ones. */
NDS_INLINE uint64_t nds_hash_key(uint64_t key, uint64_t seed) {
    uint64_t mixed = (key ^ seed) * UINT64_C(0x9E3779B97F4A7C15);
    return (mixed ^ mixed >> 32) * UINT64_C(0xD1342543DE82EF95);
}

#endif
