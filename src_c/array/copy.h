/* Strided copies. */
#ifndef NDS_COPY_H
#define NDS_COPY_H

#include "runtime/compiler.h"

/* Lines of items, with both steps in bytes. */
typedef struct {
    char *data;
    int64_t line_step;
    int64_t step;
} nds_grid;

/* The grids must not overlap. */
void nds_copy_grid(nds_grid dst, nds_grid src, int64_t lines, int64_t length, int64_t width);

NDS_INLINE nds_grid nds_transposed(nds_grid grid) {
    return (nds_grid){grid.data, grid.step, grid.line_step};
}

#endif
