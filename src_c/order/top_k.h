/* The best k items, in the order of a stable sort: NaN and NaT come last either way, and a tie goes
 * to the first position. Items have up to 8 bytes and are not opaque. Complex ones rank by their
 * real part first. Results are contiguous: `indices` is int64, and `values`, which may be NULL,
 * gets the items' bytes as they are. */
#ifndef NDS_TOP_K_H
#define NDS_TOP_K_H

#include "ndsift.h"

/* Searches the axes whose bits are set in `axes`, of which there is at least one. In the results,
 * one axis stands for them where the lowest of them stood, and its length is k. Indices count in C
 * order within those axes. */
NDS_API nds_status nds_top_k(const nds_array *array, uint64_t axes, bool largest,
                             const nds_array *values, const nds_array *indices, nds_fault *fault);

/* Searches each of `rows`, separately for each inner element. `best` gives the results' rows, none
 * of which is longer than the one it comes from. With `rows` itself, this is a stable argsort. */
NDS_API nds_status nds_ragged_top_k(const nds_array *items, nds_rows rows, bool largest,
                                    nds_rows best, const nds_array *values,
                                    const nds_array *indices, nds_fault *fault);

#endif
