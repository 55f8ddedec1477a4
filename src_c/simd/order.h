/* The loops of top_k and of the sort. They work on keys of 4 or 8 bytes, of which the lowest is the
 * best. */
#ifndef NDS_SIMD_ORDER_H
#define NDS_SIMD_ORDER_H

#include "simd/tiers/tiers.h"

enum {
    NDS_FEW_KEYS = 64,      /* the most that are sorted by comparing each with every other */
    NDS_FILTERED_KEYS = 64, /* how many `filter` takes at once */
    NDS_COLUMN_BEST = 8,    /* the largest k of `best_of_columns` */
    NDS_COLUMN_GROUP = 16   /* its columns are a multiple of this */
};

/* Keys, and where their items stand. A position is as wide as a key. */
typedef struct {
    char *keys;
    char *positions;
} nds_entries;

typedef struct {
    int64_t lowest;
    int64_t highest;
    int64_t descents; /* keys that are below the one before */
    int64_t ascents;
} nds_key_summary;

/* A key's digit is (key - lowest) >> shift. */
typedef struct {
    int64_t lowest;
    int shift;
} nds_digits;

typedef struct {
    int64_t width;
    int64_t highest_key;

    /* A key that at least k of the n do not exceed, and seldom many more. 2 * k is at most n, and
     * at most NDS_FEW_KEYS. */
    int64_t (*bound)(const char *keys, int64_t n, int64_t k);
    /* Appends the keys up to `limit`, whose positions count from `first`, and returns how many it
     * looked at. Stops once `count` reaches `full`, which it may pass by NDS_FILTERED_KEYS - 1.
     * Reads on to a multiple of that many keys. */
    int64_t (*filter)(nds_entries kept, int64_t *count, int64_t full, const char *keys, int64_t n,
                      int64_t limit, int64_t first);

    /* For n >= 1 keys. */
    nds_key_summary (*summarize)(const char *keys, int64_t n);
    /* Adds one to `counts` at each key's digit. */
    void (*count_digits)(int64_t *counts, const char *keys, int64_t n, nds_digits digits);
    /* Moves each entry to the place that `next` has for its digit, and advances that. */
    void (*distribute)(nds_entries to, nds_entries from, int64_t n, nds_digits digits,
                       int64_t *next);
    /* A stable sort of entries whose keys never rise. */
    void (*reverse)(nds_entries entries, int64_t n, bool any_ties);
    /* A stable sort of up to NDS_FEW_KEYS entries; `to` may be `from`. */
    void (*sort_few)(nds_entries to, nds_entries from, int64_t n);
    /* Sorts short rows. Row i's positions, best first, go to `out` from places[i] on, followed by
     * up to NDS_FEW_KEYS unspecified values. Only those before places[i + 1] are kept.
     * `keys` starts at offsets[0], and `out` at places[0]. Returns how many rows it did. It stops
     * at a row of over NDS_FEW_KEYS keys, or of over half as many if at most a quarter are kept. */
    int64_t (*order_rows)(int64_t *out, const int64_t *places, const char *keys,
                          const int64_t *offsets, int64_t count);
    /* `keys` is a table with one lane in each column, and line i has each lane's key i. Writes the
     * positions of each lane's best k down its column of `out`, which has k lines. */
    void (*best_of_columns)(int64_t *out, const char *keys, int64_t lines, int64_t columns,
                            int64_t k);
} nds_key_loops;

struct nds_order_loops {
    nds_key_loops narrow; /* for keys of 4 bytes */
    nds_key_loops wide;   /* for keys of 8 */
};

NDS_DECLARE_TOPIC(order);

#endif
