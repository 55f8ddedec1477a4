/* A mask may keep its bits in the order in which its array lay in memory, so that making it needs
 * no transpose. A bit array describes such a mask: it is an nds_array whose data are the words of
 * some hits, and whose strides count bits. Its bits have no gaps between them. */
#ifndef NDS_BIT_ARRAYS_H
#define NDS_BIT_ARRAYS_H

#include "array/walk.h"

/* If `array` does not lie in C order, permutes its axes so that it does, writes the strides that
 * its bits will have for the original axes, and returns true. */
bool nds_permute_to_memory_order(nds_array *array, int64_t *bit_strides);

/* Whether the bits are consecutive along the axis of `other` that is innermost in memory.
 * `other` has at least as many axes, and the last ones of the two correspond. */
bool nds_bits_follow(const nds_array *bits, const nds_array *other);

/* Writes a flag for each of positions [first, first + n) of a walk over a bit array. */
void nds_unpack_walk(uint8_t *flags, const uint64_t *words, const nds_walk *walk, int64_t first,
                     int64_t n);

#endif
