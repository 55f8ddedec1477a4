/* Drawing the arguments of a call from a string of bytes. Every buffer is allocated at its exact
 * size, so that AddressSanitizer sees any access past it. */
#ifndef DRAW_H
#define DRAW_H

#include <stddef.h>

#include "ndsift.h"

typedef struct {
    int ndim;
    int64_t extents[NDS_MAX_DIMS];
} shape;

/* Once the bytes run out, a generator seeded by them takes over. */
void start_drawing(const uint8_t *bytes, size_t count);
/* Frees every buffer, and returns a hash of their contents. */
uint64_t finish_drawing(void);

int64_t draw(int64_t bound);
bool one_in(int64_t count);
/* Usually `value`, but now and then one that a careless caller might pass instead. */
int64_t or_wrong(int64_t value);

shape draw_shape(int least_ndim, int64_t most_items);
/* `outer`, with its `axes` replaced by `inner`. */
shape spliced(shape outer, nds_axes axes, shape inner);
int64_t size_of(shape of, nds_axes axes);
nds_axes draw_axes(shape of);

void *buffer(int64_t bytes);
nds_array draw_contiguous(shape of, nds_kind kind, int64_t itemsize);
nds_array draw_output(shape of, nds_kind kind, int64_t itemsize);
nds_array draw_input(shape of, nds_kind kind, int64_t itemsize);
nds_array draw_items(shape of);
nds_array draw_numbers(shape of);
/* Mostly within [0, bound). */
nds_array draw_indices(shape of, int64_t bound);
/* Mostly valid. */
nds_rows draw_rows(int64_t items);

/* Usually `array` as it is. Otherwise it is spoilt, but never claims more memory than it has. */
const nds_array *passed(nds_array *array);

#endif
