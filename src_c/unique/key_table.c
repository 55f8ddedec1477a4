#include "unique/key_table.h"

#include <string.h>

/* A collision costs a mispredicted branch, so a table that is small enough stays very sparse. */
enum { SPARSE_SLOTS_PER_KEY = 32, MOST_SPARSE_SLOTS = 1 << 16, SLOTS_PER_KEY = 4 };

/* Even a batch of keys that are all new leaves half of the slots empty. */
static int slot_bits_for(int64_t count, int64_t batch) {
    int64_t sparse = nds_min(SPARSE_SLOTS_PER_KEY * count, MOST_SPARSE_SLOTS);
    return nds_ceil_log2((uint64_t)nds_max(sparse, SLOTS_PER_KEY * count + 2 * batch));
}

int64_t nds_key_table_bytes(int64_t limit) {
    return (limit + NDS_KEY_BATCH) * 8 + (INT64_C(4) << slot_bits_for(limit, NDS_KEY_BATCH));
}

nds_key_table nds_key_table_in(char *memory, int64_t limit, uint64_t seed) {
    int64_t *keys = (int64_t *)(void *)memory;
    return (nds_key_table){keys, 0, limit, (uint32_t *)(keys + limit + NDS_KEY_BATCH), 0, seed};
}

static void rehash(nds_key_table *table, int slot_bits) {
    uint64_t last = (UINT64_C(1) << slot_bits) - 1;
    table->slot_bits = slot_bits;
    memset(table->slots, 0, (size_t)(last + 1) * sizeof *table->slots);
    for (int64_t code = 0; code < table->count; code++) {
        uint64_t slot = nds_hash_key((uint64_t)table->keys[code], table->seed) >> (64 - slot_bits);
        while (table->slots[slot]) {
            slot = (slot + 1) & last;
        }
        table->slots[slot] = (uint32_t)code + 1;
    }
}

/* Sorted keys and the labels of images come in long runs. */
static bool are_all_equal(const int64_t *keys, int64_t n) {
    return keys[0] == keys[n - 1] && memcmp(keys, keys + 1, (size_t)(n - 1) * 8) == 0;
}

bool nds_encode_keys(nds_key_table *table, const int64_t *keys, int64_t n, uint32_t *codes) {
    bool is_first_batch = table->count == 0;
    if (slot_bits_for(table->count, n) > table->slot_bits) {
        rehash(table, slot_bits_for(table->count, n));
    }
    int64_t *known = table->keys, count = table->count;
    uint32_t *slots = table->slots;
    uint64_t seed = table->seed, last = (UINT64_C(1) << table->slot_bits) - 1;
    int shift = 64 - table->slot_bits;
    int64_t looked_up = are_all_equal(keys, n) ? 1 : n;
    for (int64_t i = 0; i < looked_up; i++) {
        int64_t key = keys[i];
        uint64_t slot = nds_hash_key((uint64_t)key, seed) >> shift;
        uint32_t found = slots[slot];
        while (NDS_UNLIKELY(found && known[found - 1] != key)) {
            slot = (slot + 1) & last;
            found = slots[slot];
        }
        if (NDS_UNLIKELY(!found)) {
            known[count] = key;
            found = slots[slot] = (uint32_t)++count;
        }
        codes[i] = found - 1;
    }
    for (int64_t i = looked_up; i < n; i++) {
        codes[i] = codes[0];
    }
    table->count = count;
    /* By the birthday bound, n draws from d keys have about n * n / (2 * d) repeats. */
    bool too_few_repeats = is_first_batch && 4 * (n - count) * table->limit < n * n;
    return count <= table->limit && !too_few_repeats;
}
