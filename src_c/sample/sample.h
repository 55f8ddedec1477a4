/* Samples and lazy permutations, as docs/shuffle.md defines them: `key` is Python's integer seed.
 */
#ifndef NDS_SAMPLE_H
#define NDS_SAMPLE_H

#include "ndsift.h"

/* Fills `out` with `size` draws from 0 .. n-1, where `size` is at most NDS_MAX_LANE. `weights` is
 * NULL, or holds `n` bools, integers or floats in C order. One that is negative, NaN or infinite is
 * NDS_OUT_OF_BOUNDS. Too few that are positive are NDS_BAD_ARGUMENT, with their count as the
 * fault's position. */
NDS_API nds_status nds_choice(int64_t n, int64_t size, bool replace, const nds_array *weights,
                              uint64_t key, int64_t *out, nds_fault *fault);

/* Takes the slices along `axes` that nds_choice() would name. In `out`, the axes of the sample,
 * which may be any number, replace `axes`. */
NDS_API nds_status nds_choice_slices(const nds_array *array, nds_axes axes, bool replace,
                                     const nds_array *weights, uint64_t key, const nds_array *out,
                                     nds_fault *fault);

/* `length` items of the lazy permutation of 0 .. n-1: those at start, start + step, and so on. */
typedef struct {
    int64_t n;
    uint64_t key;
    int64_t start;
    int64_t step;
    int64_t length;
} nds_lazy_slice;

/* Fills `out` with the slice's items at `positions`, which count from the end if negative, or with
 * all of them if that is NULL. */
NDS_API nds_status nds_lazy_items(nds_lazy_slice slice, const nds_array *positions, int64_t *out,
                                  nds_fault *fault);

/* Fills `out` with the position of each of `values` in the slice. One that it does not hold is
 * NDS_OUT_OF_BOUNDS. */
NDS_API nds_status nds_lazy_positions(nds_lazy_slice slice, const nds_array *values, int64_t *out,
                                      nds_fault *fault);

#endif
