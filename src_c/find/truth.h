/* What counts as nonzero. Testing bits rather than values keeps NaN and subnormals true under any
 * floating-point mode, and needs no byte swap. */
#ifndef NDS_TRUTH_H
#define NDS_TRUTH_H

#include "ndsift.h"
#include "runtime/compiler.h"

/* The most items that nds_pack_truth() takes at once. */
enum { NDS_TRUTH_BATCH = 8192 };

/* The bits that make an item nonzero: all but the signs of floats. */
NDS_INLINE uint64_t nds_truth_bits(const nds_array *array) {
    if (array->kind != NDS_FLOAT && array->kind != NDS_BFLOAT && array->kind != NDS_COMPLEX) {
        return UINT64_MAX;
    }
    int64_t float_bits = array->itemsize * (array->kind == NDS_COMPLEX ? 4 : 8);
    uint64_t signs = 0;
    for (int64_t start = 0; start < 64; start += float_bits) {
        signs |= UINT64_C(1) << (start + (array->swapped ? 7 : float_bits - 1));
    }
    return ~signs;
}

/* Packs contiguous items to one bit each, and returns how many are set. */
int64_t nds_pack_truth(uint64_t *words, const char *items, int64_t n, uint64_t bits, int64_t width);

#endif
