/* Weighted draws with replacement. */
#ifndef NDS_RAFFLE_H
#define NDS_RAFFLE_H

#include "sample/weights.h"

/* One draw's time, in the units of nds_parallel_for(). */
enum { NDS_RAFFLE_COST = 96 };

typedef struct {
    nds_source source;
    const nds_view *weights;
    int64_t unit;
    uint64_t *ends; /* for each item, the ticket after its last */
    int64_t *guide; /* the owner of every 2**guide_shift-th ticket */
    int guide_shift;
} nds_raffle;

/* Prepares for about `size` draws. `weights` must outlive the raffle. */
nds_status nds_raffle_init(nds_raffle *raffle, const nds_view *weights, int64_t size, uint64_t key,
                           nds_fault *fault);
void nds_raffle_free(nds_raffle *raffle);

/* Writes up to NDS_BATCH draws from `first` on. */
void nds_raffle_draw(const nds_raffle *raffle, int64_t first, int64_t count, int64_t *out);

#endif
