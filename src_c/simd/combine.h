/* The inner loops of the indexed writer in combine/. */
#ifndef NDS_SIMD_COMBINE_H
#define NDS_SIMD_COMBINE_H

#include "simd/updates.h"

/* All arithmetic on floats is behind this table, so a compiler cannot move it across the caller's
 * change of floating-point mode. */
struct nds_combine_loops {
    void (*update)(const nds_updates *updates);
};

NDS_DECLARE_TOPIC(combine);

#endif
