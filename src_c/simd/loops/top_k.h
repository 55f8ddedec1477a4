/* The vector loops of top_k. */
#ifndef NDS_LOOPS_TOP_K_H
#define NDS_LOOPS_TOP_K_H

#include "simd/simd.h"

struct nds_top_k_loops {
    int vector_bytes;
};

#endif
