#include "simd/loops/top_k.h"

const struct nds_top_k_loops NDS_TIERED(nds_top_k_loops) = {.vector_bytes = VECTOR_BYTES};
