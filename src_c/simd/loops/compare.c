#include "simd/loops/compare.h"

const struct nds_compare_loops NDS_TIERED(nds_compare_loops) = {.vector_bytes = VECTOR_BYTES};
