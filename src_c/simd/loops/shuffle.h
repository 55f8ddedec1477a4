/* The vector loops of the shuffle. */
#ifndef NDS_LOOPS_SHUFFLE_H
#define NDS_LOOPS_SHUFFLE_H

#include "simd/simd.h"

struct nds_shuffle_loops {
    /* Scales word i to a draw below `bound` + i. Returns false if some word may have to be drawn
     * again. */
    bool (*partners)(uint32_t *partners, const uint32_t *words, uint32_t bound, int64_t n);
};

#endif
