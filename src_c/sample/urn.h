/* Weighted draws without replacement. */
#ifndef NDS_URN_H
#define NDS_URN_H

#include "sample/weights.h"

nds_status nds_draw_from_urn(const nds_view *weights, int64_t size, uint64_t key, int64_t *out,
                             nds_fault *fault);

#endif
