#include "simd/loops/sample.h"

const struct nds_sample_loops NDS_TIERED(nds_sample_loops) = {.vector_bytes = VECTOR_BYTES};
