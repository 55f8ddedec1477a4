#ifndef NDS_UNIQUE_ROWS_H
#define NDS_UNIQUE_ROWS_H

#include "unique/factorize.h"

/* Factorises the rows of a table that has at least one, in lexicographic order. Its first
 * `row_axes` count the rows, and the others the columns. A row that holds NaN or NaT equals no
 * other. The first positions are always kept, and the keys never. */
nds_status nds_factorize_rows(const nds_array *table, int row_axes, unsigned wanted,
                              nds_factorization **out);

#endif
