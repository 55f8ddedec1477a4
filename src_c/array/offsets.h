/* Searching the offsets of rows. */
#ifndef NDS_OFFSETS_H
#define NDS_OFFSETS_H

#include "ndsift.h"
#include "runtime/compiler.h"

/* The last row whose start, with `weight` added for each row before it, is at most `point`. */
NDS_INLINE int64_t nds_last_row_by(nds_rows rows, int64_t weight, int64_t point) {
    int64_t row = 0;
    for (int64_t span = rows.count + 1; span > 1; span -= span / 2) {
        int64_t middle = row + span / 2;
        row = rows.offsets[middle] + weight * middle <= point ? middle : row;
    }
    return row;
}

/* The last row that starts at or before `item`: the one that holds it, if any does. */
NDS_INLINE int64_t nds_row_of(nds_rows rows, int64_t item) {
    return nds_last_row_by(rows, 0, item);
}

#endif
