/* The stable sort of entries: keys, each with the position of its item. */
#ifndef NDS_SORT_H
#define NDS_SORT_H

#include "simd/order.h"

/* What sorting one entry costs, for nds_parallel_for(). */
enum { NDS_SORT_COST = 64 };

typedef struct {
    const nds_key_loops *loops;
    nds_entries entries;
    nds_entries spare; /* as long as `entries` */
    int64_t *counts;   /* nds_sort_counts() of them */
} nds_sorter;

/* How many counts a sort of up to n entries needs. */
int64_t nds_sort_counts(int64_t n);

/* Makes the first k of n entries those of the sorted order. The others are left unspecified. */
void nds_sort_first(const nds_sorter *sorter, int64_t n, int64_t k);
/* The same, using every thread. It does not use the sorter's counts. */
nds_status nds_sort_first_in_parallel(const nds_sorter *sorter, int64_t n, int64_t k);

NDS_INLINE nds_entries nds_entries_from(nds_entries entries, int64_t first, int64_t width) {
    return (nds_entries){entries.keys + first * width, entries.positions + first * width};
}

/* The two may overlap. */
void nds_move_entries(nds_entries to, nds_entries from, int64_t n, int64_t width);

#endif
