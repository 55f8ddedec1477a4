/* ---- Masks: hits that are made once and used many times. Those that a function takes must be all
 * the hits of a mask. Those that it makes are released with nds_hits_free(). ---- */
#ifndef NDS_MASKS_H
#define NDS_MASKS_H

#include "ndsift.h"

typedef enum {
    NDS_LESS,
    NDS_LESS_EQUAL,
    NDS_GREATER,
    NDS_GREATER_EQUAL,
    NDS_EQUAL,
    NDS_NOT_EQUAL,
} nds_comparison;

/* Finds where `item comparison value` holds, in C order. `value` is one item of the array's kind
 * and size, in this machine's byte order. Only NDS_NOT_EQUAL holds for NaN and NaT. Complex items
 * have no order, and are refused. */
NDS_API nds_status nds_hits_compare(const nds_array *array, nds_comparison comparison,
                                    const void *value, nds_hits **hits, nds_fault *fault);

/* Copies `size` bits from bit `offset` on. The lowest bit of a byte comes first, as in Arrow. */
NDS_API nds_status nds_hits_from_bits(const void *bits, int64_t offset, int64_t size,
                                      nds_hits **hits, nds_fault *fault);

typedef enum { NDS_AND, NDS_OR, NDS_XOR } nds_logic;

/* `a` and `b` are from masks of one size. */
NDS_API nds_status nds_hits_combine(const nds_hits *a, nds_logic logic, const nds_hits *b,
                                    nds_hits **hits, nds_fault *fault);
NDS_API nds_status nds_hits_invert(const nds_hits *a, nds_hits **hits, nds_fault *fault);

/* What nds_hits_find() would have found with this limit. */
NDS_API nds_status nds_hits_first(const nds_hits *a, int64_t limit, nds_hits **hits,
                                  nds_fault *fault);

/* Writes the mask, which has `size` items: one byte of 0 or 1 for each, or if `packed` one bit, in
 * Arrow's order and padded with zeros to a byte. */
NDS_API nds_status nds_hits_store(const nds_hits *hits, int64_t size, bool packed, void *out,
                                  nds_fault *fault);

/* nds_count_nonzero() of a mask of that shape. */
NDS_API nds_status nds_hits_count_along(const nds_hits *hits, int ndim, const int64_t *shape,
                                        uint64_t reduced, const nds_array *out, nds_fault *fault);

/* nds_where() for a mask of that shape, which broadcasts to the shape of `out` as in NumPy. */
NDS_API nds_status nds_hits_where(const nds_hits *hits, int ndim, const int64_t *shape,
                                  const nds_array *x, const nds_array *y, const nds_array *out,
                                  nds_fault *fault);

#endif
