/* The offsets of ragged rows, and the keys from which rows are made. */
#ifndef NDS_SIMD_ROWS_H
#define NDS_SIMD_ROWS_H

#include "array/view.h"
#include "simd/tiers/tiers.h"

struct nds_rows_loops {
    /* Whether `count` + 1 offsets never fall, and those after the first are at most `most`. The
     * first must not be negative. */
    bool (*all_rising)(const int64_t *offsets, int64_t count, int64_t most);
    /* Finds the row of each of the ascending items, and where in it the item stands. All three
     * arrays need NDS_BATCH_SLACK to spare. */
    void (*split_by_row)(int64_t *row_numbers, int64_t *within, int64_t *items, int64_t n,
                         nds_rows rows);
    /* For up to NDS_BATCH keys below `groups`, which is below 128, sets bit i of words[g] if key i
     * is g, and counts each group. NULL in a tier for which that is slow. */
    void (*match_keys)(uint64_t (*words)[NDS_BATCH / 64], int64_t *counts, const int64_t *keys,
                       int64_t n, int64_t groups);
};

NDS_DECLARE_TOPIC(rows);

#endif
