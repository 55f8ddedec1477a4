#include "find/truth.h"

#include "simd/simd.h"

uint64_t nds_truth_bits(const nds_array *array) {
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

int64_t nds_pack_truth(uint64_t *words, const char *items, int64_t n, uint64_t bits,
                       int64_t width) {
    if (width == 1) {
        return nds_simd->pack(words, (const uint8_t *)items, n);
    }
    uint8_t flags[NDS_TRUTH_BATCH];
    nds_simd->truth(flags, items, n, bits, width);
    return nds_simd->pack(words, flags, n);
}
