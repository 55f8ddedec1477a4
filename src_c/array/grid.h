#ifndef NDS_GRID_H
#define NDS_GRID_H

#include "runtime/compiler.h"

/* Lines of items, with both steps in bytes. */
typedef struct {
    char *data;
    int64_t line_step;
    int64_t step;
} nds_grid;

NDS_INLINE nds_grid nds_transposed(nds_grid grid) {
    return (nds_grid){grid.data, grid.step, grid.line_step};
}

#endif
