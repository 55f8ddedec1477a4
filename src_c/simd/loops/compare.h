/* The vector loops of compare. */
#ifndef NDS_LOOPS_COMPARE_H
#define NDS_LOOPS_COMPARE_H

#include "simd/simd.h"

struct nds_compare_loops {
    int vector_bytes;
};

#endif
