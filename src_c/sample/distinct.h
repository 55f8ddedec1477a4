/* A uniform sample without replacement: the first steps of a Fisher-Yates shuffle. */
#ifndef NDS_DISTINCT_H
#define NDS_DISTINCT_H

#include "sample/source.h"

/* For 1 <= size <= source.n. Time and memory follow `size`. */
nds_status nds_draw_distinct(nds_source source, int64_t size, int64_t *out);

#endif
