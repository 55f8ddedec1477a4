/* The vector loops of the ragged kernels. */
#ifndef NDS_LOOPS_ROWS_H
#define NDS_LOOPS_ROWS_H

#include "simd/simd.h"

struct nds_rows_loops {
    int vector_bytes;
};

#endif
