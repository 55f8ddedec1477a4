/* Strided copies. */
#ifndef NDS_COPY_H
#define NDS_COPY_H

#include "array/grid.h"

/* The grids must not overlap. */
void nds_copy_grid(nds_grid dst, nds_grid src, int64_t lines, int64_t length, int64_t width);

#endif
