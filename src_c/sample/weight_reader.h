/* Gives the vector loops runs of weights in a format that they know. Floats that lie side by side
 * are read where they are. Any other weights are first copied, or converted, into a window. */
#ifndef NDS_WEIGHT_READER_H
#define NDS_WEIGHT_READER_H

#include "sample/weights.h"

enum { NDS_WEIGHT_WINDOW = 512 };

/* Each thread has a reader of its own. */
typedef struct {
    const nds_view *view;
    nds_weight_format format;
    int64_t width;      /* of a weight in that format */
    int64_t in_place;   /* a run that ends at or before this position needs no window */
    int64_t first, end; /* the positions that the window holds */
    nds_weight window[NDS_WEIGHT_WINDOW + NDS_BLOCK_WEIGHTS];
} nds_weight_reader;

void nds_weight_reader_init(nds_weight_reader *reader, const nds_view *view);

/* Fills the window with up to `count` weights from `first` on. */
void nds_fill_weight_window(nds_weight_reader *reader, int64_t first, int64_t count);

/* Returns weights [first, first + n), followed by a block of readable memory. If they must go
 * through the window, it reads `wanted` of them in all, for later calls. n <= wanted <=
 * NDS_WEIGHT_WINDOW. */
NDS_INLINE const char *nds_read_weights(nds_weight_reader *reader, int64_t first, int64_t n,
                                        int64_t wanted) {
    if (first + n <= reader->in_place) {
        return reader->view->data + first * reader->width;
    }
    if (first < reader->first || first + n > reader->end) {
        nds_fill_weight_window(reader, first, wanted);
    }
    return (const char *)reader->window + (first - reader->first) * reader->width;
}

/* Lanes that lie side by side in memory, as the columns of a table do, would waste most of every
 * cache line if they were read one at a time. For those, this returns a contiguous copy, which the
 * caller frees. Otherwise, or if there is no memory for one, it returns NULL. */
char *nds_copy_interleaved_weights(const nds_view *view);

#endif
