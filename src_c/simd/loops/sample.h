/* The vector loops of choice and LazyPermutation. */
#ifndef NDS_LOOPS_SAMPLE_H
#define NDS_LOOPS_SAMPLE_H

#include "simd/simd.h"

struct nds_sample_loops {
    int vector_bytes;
};

#endif
