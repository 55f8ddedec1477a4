/* There are three methods. Keys in a narrow range mark a table, keys with many repeats are hashed
 * so that only the distinct ones are sorted, and any others are all sorted. */
#include "unique/rank_keys.h"

#include <string.h>

#include "array/items.h"
#include "order/sort.h"
#include "unique/key_table.h"

enum { MOST_CELLS_PER_KEY = 4, KEYS_PER_HASHED_KEY = 3 };

static int64_t sort_bytes(int64_t n) {
    return 4 * 8 * n + 8 * nds_sort_counts(n);
}

static int64_t hash_limit(int64_t n) {
    return n / KEYS_PER_HASHED_KEY;
}

int64_t nds_rank_keys_bytes(int64_t n) {
    int64_t limit = hash_limit(n);
    int64_t hashing = nds_key_table_bytes(limit) + 8 * limit + sort_bytes(limit);
    return n <= NDS_FEW_KEYS ? sort_bytes(n) : nds_max(sort_bytes(n), hashing);
}

static int64_t rank_by_marking(int64_t *keys, int64_t n, uint32_t *ranks, int64_t lowest,
                               int64_t cells, char *scratch) {
    uint32_t *table = memset(scratch, 0, (size_t)cells * sizeof *table), count = 0;
    for (int64_t i = 0; i < n; i++) {
        table[keys[i] - lowest] = 1;
    }
    for (int64_t i = 0; ranks && i < n; i++) {
        ranks[i] = (uint32_t)(keys[i] - lowest);
    }
    /* The last cell is marked, so nothing is stored past the last distinct key. */
    for (int64_t cell = 0; cell < cells; cell++) {
        uint32_t marked = table[cell];
        keys[count] = lowest + cell;
        table[cell] = count;
        count += marked;
    }
    for (int64_t i = 0; ranks && i < n; i++) {
        ranks[i] = table[ranks[i]];
    }
    return count;
}

/* `keys` may be `distinct`. The sort sees each key less `middle`, which fits in `width` bytes. */
NDS_INLINE int64_t sort_at_width(int64_t *distinct, const int64_t *keys, int64_t n, uint32_t *ranks,
                                 int64_t middle, char *scratch, int64_t width) {
    const struct nds_order_loops *order = NDS_SIMD(order);
    int64_t bytes = n * width;
    nds_entries entries = {scratch, scratch + bytes};
    nds_sorter sorter = {width == 4 ? &order->narrow : &order->wide,
                         entries,
                         {scratch + 2 * bytes, scratch + 3 * bytes},
                         (int64_t *)(void *)(scratch + 4 * bytes)};
    for (int64_t i = 0; i < n; i++) {
        nds_store_index(entries.keys, i, keys[i] - middle, width);
        nds_store_index(entries.positions, i, i, width);
    }
    nds_sort_first(&sorter, n, n);
    int64_t rank = 0, previous = nds_load_index(entries.keys, 0, width);
    for (int64_t i = 0; i < n; i++) {
        int64_t key = nds_load_index(entries.keys, i, width);
        rank += key != previous;
        distinct[rank] = key + middle;
        previous = key;
        if (ranks) {
            ranks[nds_load_index(entries.positions, i, width)] = (uint32_t)rank;
        }
    }
    return rank + 1;
}

static int64_t rank_by_sorting(int64_t *distinct, const int64_t *keys, int64_t n, uint32_t *ranks,
                               int64_t lowest, uint64_t range, char *scratch) {
    if (range < UINT32_MAX) {
        return sort_at_width(distinct, keys, n, ranks, lowest + (int64_t)(range / 2), scratch, 4);
    }
    return sort_at_width(distinct, keys, n, ranks, 0, scratch, 8);
}

/* Returns 0, and leaves the keys as they were, if too many of them are distinct. */
static int64_t rank_by_hashing(int64_t *keys, int64_t n, uint32_t *ranks, int64_t lowest,
                               uint64_t range, char *scratch, uint64_t seed) {
    nds_key_table table = nds_key_table_in(scratch, hash_limit(n), seed);
    uint32_t unwanted_codes[NDS_KEY_BATCH];
    for (int64_t first = 0; first < n; first += NDS_KEY_BATCH) {
        if (!nds_encode_keys(&table, keys + first, nds_min(NDS_KEY_BATCH, n - first),
                             ranks ? ranks + first : unwanted_codes)) {
            return 0;
        }
    }
    scratch += nds_key_table_bytes(table.limit);
    uint32_t *rank_of_code = (uint32_t *)(void *)scratch;
    rank_by_sorting(keys, table.keys, table.count, rank_of_code, lowest, range,
                    scratch + 8 * table.limit);
    for (int64_t i = 0; ranks && i < n; i++) {
        ranks[i] = rank_of_code[ranks[i]];
    }
    return table.count;
}

static int64_t rank_sorted(int64_t *keys, int64_t n, uint32_t *ranks) {
    int64_t rank = 0, previous = keys[0];
    for (int64_t i = 0; i < n; i++) {
        rank += keys[i] != previous;
        keys[rank] = previous = keys[i];
        if (ranks) {
            ranks[i] = (uint32_t)rank;
        }
    }
    return rank + 1;
}

int64_t nds_rank_keys(int64_t *keys, int64_t n, uint32_t *ranks, char *scratch, uint64_t seed) {
    nds_key_summary summary = NDS_SIMD(order)->wide.summarize((const char *)keys, n);
    int64_t lowest = summary.lowest;
    uint64_t range = (uint64_t)summary.highest - (uint64_t)lowest;
    if (summary.descents == 0) {
        return rank_sorted(keys, n, ranks);
    }
    if (range < (uint64_t)nds_min(MOST_CELLS_PER_KEY * n, UINT32_MAX)) {
        return rank_by_marking(keys, n, ranks, lowest, (int64_t)range + 1, scratch);
    }
    int64_t count =
        n > NDS_FEW_KEYS ? rank_by_hashing(keys, n, ranks, lowest, range, scratch, seed) : 0;
    return count ? count : rank_by_sorting(keys, keys, n, ranks, lowest, range, scratch);
}
