/* The hits of a test on each item of an array. */
#ifndef NDS_SCAN_H
#define NDS_SCAN_H

#include "find/hits.h"

/* What makes an item a hit. */
typedef struct {
    /* Packs up to a block of contiguous items, and returns how many are set. */
    int64_t (*pack)(const void *context, uint64_t *words, const char *items, int64_t n,
                    int64_t width);
    const void *context;
    bool needs_native_order; /* Then the items must be at most 8 bytes wide. */
} nds_item_test;

nds_status nds_scan(const nds_array *array, nds_item_test test, int64_t limit, nds_hits **hits);

/* Makes the hits of a bit array (see find/bit_arrays.h), which puts its bits in C order. */
nds_status nds_scan_bits(const nds_array *bits, nds_hits **hits);

#endif
