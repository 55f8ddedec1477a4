/* The sum, mean or extreme of each row, whose items come from a line reader. */
#ifndef NDS_ROW_TOTALS_H
#define NDS_ROW_TOTALS_H

#include "runtime/status.h"

typedef struct {
    const nds_array *values;
    bool flat; /* whether each element of the values is an item, whatever their shape */
    const nds_array *indices, *weights; /* as nds_take_reduce() has them, or NULL */
    nds_rows rows;
    int64_t length; /* of every row, if there are no offsets */
    nds_reduction reduction;
    const void *empty;      /* NULL, or the result for a row with no items */
    const double *divisors; /* of each row's mean; NULL stands for its length */
    const nds_array *out;
} nds_row_reduction;

/* Whether `out` is a valid array of the type that ndsift.h asks for such a result. */
bool nds_suits_row_totals(const nds_array *out, const nds_array *values, const nds_array *weights,
                          nds_reduction reduction);

/* The arguments must have been checked, all but the indices. Only a search sets `first_empty`, and
 * it may be NULL. */
nds_status nds_total_rows(nds_row_reduction work, int64_t *first_empty, nds_fault *fault);

#endif
