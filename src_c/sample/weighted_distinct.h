/* Weighted draws without replacement. Each depends on all those before it, so one thread makes
 * them. */
#ifndef NDS_WEIGHTED_DISTINCT_H
#define NDS_WEIGHTED_DISTINCT_H

#include "sample/weights.h"

nds_status nds_draw_weighted_distinct(const nds_view *weights, int64_t size, uint64_t key,
                                      int64_t *out, nds_fault *fault);

#endif
