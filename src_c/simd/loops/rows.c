#include "simd/loops/rows.h"

const struct nds_rows_loops NDS_TIERED(nds_rows_loops) = {.vector_bytes = VECTOR_BYTES};
