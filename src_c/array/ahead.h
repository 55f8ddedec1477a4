/* Memory that later batches will read. A core can wait for only so many cache lines, so fetching a
 * whole batch at once stalls it. A long loop fetches a little at a time instead, as it goes. */
#ifndef NDS_AHEAD_H
#define NDS_AHEAD_H

#include "array/items.h"

/* A loop calls nds_fetch_some() once for so many of its items. */
enum { NDS_FETCH_EVERY = 64 };
enum { NDS_MOST_STREAMS = 6 };

typedef struct {
    int count;
    int64_t done, n; /* in items */
    const char *data[NDS_MOST_STREAMS];
    int64_t first[NDS_MOST_STREAMS], width[NDS_MOST_STREAMS];
} nds_ahead;

/* Adds the items from `first` on, where there need be no memory at all. */
NDS_INLINE void nds_add_stream(nds_ahead *self, const void *data, int64_t first, int64_t width) {
    if (self->count < NDS_MOST_STREAMS) {
        self->data[self->count] = data;
        self->first[self->count] = first;
        self->width[self->count++] = width;
    }
}

NDS_INLINE void nds_fetch(nds_ahead *self, int64_t n) {
    n = nds_min(n, self->n - self->done);
    for (int k = 0; k < self->count; k++) {
        int64_t width = self->width[k];
        nds_prefetch_span(self->data[k], (self->first[k] + self->done) * width, n * width);
    }
    self->done += n;
}

/* `self` may be NULL. */
NDS_INLINE void nds_fetch_some(nds_ahead *self) {
    if (self && self->done < self->n) {
        nds_fetch(self, NDS_FETCH_EVERY);
    }
}

/* Fetches what is left, and starts on `n` more items with no streams. */
NDS_INLINE void nds_restart_ahead(nds_ahead *self, int64_t n) {
    nds_fetch(self, self->n);
    self->count = 0;
    self->done = 0;
    self->n = n;
}

#endif
