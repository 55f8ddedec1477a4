#ifndef NDS_WHERE_H
#define NDS_WHERE_H

#include "ndsift.h"

/* nds_hits_where() for a bit array (see find/bit_arrays.h). */
nds_status nds_where_bits(const nds_array *bits, const nds_array *x, const nds_array *y,
                          const nds_array *out, nds_fault *fault);

#endif
