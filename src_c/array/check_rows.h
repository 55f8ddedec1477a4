/* Checking the offsets of rows. */
#ifndef NDS_CHECK_ROWS_H
#define NDS_CHECK_ROWS_H

#include "ndsift.h"

/* Checks that a caller's offsets rise from 0 to `items`. */
nds_status nds_check_rows(nds_rows rows, int64_t items, nds_fault *fault);

/* Returns the first of offsets (first, end] that is below the one before it, or above `most`. */
int64_t nds_first_bad_offset(const int64_t *offsets, int64_t first, int64_t end, int64_t most);

#endif
