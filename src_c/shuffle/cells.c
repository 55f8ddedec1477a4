#include "shuffle/cells.h"

#include "array/items.h"

static nds_grid cell(const nds_cells *cells, int64_t index) {
    return (nds_grid){cells->items.data + index * cells->items.line_step, 0, cells->items.step};
}

/* Returns the last cell, which is left empty: it has no source, or else `stop`. */
static int64_t pull(const nds_cells *cells, int64_t to, int64_t stop) {
    for (;;) {
        int64_t from = cells->sources[to];
        cells->sources[to] = NDS_NO_CELL;
        if (from == stop) {
            return to;
        }
        int64_t next = cells->sources[from];
        if (next != NDS_NO_CELL) {
            NDS_PREFETCH(cells->sources + next);
            nds_prefetch_item(cell(cells, next).data, cells->length * cells->width);
        }
        nds_copy_grid(cell(cells, to), cell(cells, from), 1, cells->length, cells->width);
        to = from;
    }
}

void nds_fill_chain(const nds_cells *cells, int64_t vacant) {
    pull(cells, vacant, NDS_NO_CELL);
}

void nds_turn_cycles(const nds_cells *cells, char *spare) {
    nds_grid held = {spare, 0, cells->width};
    for (int64_t first = 0; first < cells->count; first++) {
        if (cells->sources[first] != NDS_NO_CELL) {
            nds_copy_grid(held, cell(cells, first), 1, cells->length, cells->width);
            nds_copy_grid(cell(cells, pull(cells, first, first)), held, 1, cells->length,
                          cells->width);
        }
    }
}
