/* Rearranging the cells of a lane, which are runs of equally many items, where they lie. */
#ifndef NDS_CELLS_H
#define NDS_CELLS_H

#include "array/copy.h"

/* In `sources`: a cell that is to get no other's items. */
#define NDS_NO_CELL INT64_C(-1)

typedef struct {
    nds_grid items; /* a line is a cell */
    int64_t length;
    int64_t width;
    int64_t count;
    int64_t *sources; /* for each cell, the one whose items it is to get; no two name the same */
} nds_cells;

/* Fills a cell that is the source of none, then the one that this empties, and so on. Chains from
 * different cells never meet, so threads can follow them at once. */
void nds_fill_chain(const nds_cells *cells, int64_t vacant);

/* Makes the moves that are left once every chain is filled. `spare` has room for one cell. */
void nds_turn_cycles(const nds_cells *cells, char *spare);

#endif
