#ifndef NDS_PUT_ALONG_H
#define NDS_PUT_ALONG_H

#include "ndsift.h"

/* The inverse of nds_take_along(): writes `values` into `array` at `indices`, which have one shape.
 * Each index counts in C order within the axes whose bits are set in `axes`, or from the end if it
 * is negative. On the other axes `array` has their length, or else 1. Of the values for one place,
 * the last in C order wins. Nothing is written when the call fails. */
NDS_API nds_status nds_put_along(const nds_array *array, uint64_t axes, const nds_array *indices,
                                 const nds_array *values, nds_fault *fault);

#endif
