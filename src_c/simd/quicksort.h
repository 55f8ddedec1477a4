/* A vector quicksort of keys without their positions, for `unique`. Keys are signed, and 4 or 8
 * bytes wide. Every buffer needs NDS_QUICKSORT_SLACK more bytes, which may be read and overwritten.
 */
#ifndef NDS_SIMD_QUICKSORT_H
#define NDS_SIMD_QUICKSORT_H

#include "simd/tiers/tiers.h"

enum { NDS_QUICKSORT_SLACK = 512 };

/* Both are NULL in a tier whose vectors are too short to beat the radix sort of order/sort.h. */
struct nds_quicksort_loops {
    /* Moves the keys below `pivot` to `low`, and the others to the front. Returns how many moved to
     * `low`. The pivot fits the width. */
    int64_t (*partition)(char *keys, char *low, int64_t n, int64_t pivot, int64_t width);
    /* Writes the distinct keys in rising order, and returns how many. Unless `counts` is NULL, it
     * gets how often each occurs. `keys` and `spare`, which is as long, become rubbish. The seed
     * changes only the speed. */
    int64_t (*find_distinct)(char *distinct, int64_t *counts, char *keys, char *spare, int64_t n,
                             uint64_t seed, int64_t width);
};

NDS_DECLARE_TOPIC(quicksort);

#endif
