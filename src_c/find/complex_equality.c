/* A part equals a number that is not NaN if it has the same bits, but for the sign of a zero. */
#include "find/complex_equality.h"

#include "array/check.h"
#include "array/items.h"
#include "find/scan.h"
#include "simd/compare.h"

enum { BATCH = 256 };

/* For each 8 bytes of an item, the value's bits and those that matter. */
typedef struct {
    uint64_t bits[2], matter[2];
    nds_key_range zero;
} equality;

NDS_INLINE void find_differences(uint64_t *out, const char *items, int64_t n, equality to,
                                 int64_t width) {
    for (int64_t i = 0; i < n; i++) {
        const char *item = items + i * width;
        out[i] = (nds_load64(item) ^ to.bits[0]) & to.matter[0];
        if (width == 16) {
            out[i] |= (nds_load64(item + 8) ^ to.bits[1]) & to.matter[1];
        }
    }
}

static int64_t pack_equal(const void *context, uint64_t *words, const char *items, int64_t n,
                          int64_t width) {
    const equality *to = context;
    uint64_t differences[BATCH];
    int64_t count = 0;
    for (int64_t first = 0; first < n; first += BATCH) {
        int64_t some = nds_min(BATCH, n - first);
        if (width == 8) {
            find_differences(differences, items + first * 8, some, *to, 8);
        } else {
            find_differences(differences, items + first * 16, some, *to, 16);
        }
        count += NDS_SIMD(compare)->pack_in_range(words + first / 64, (const char *)differences,
                                                  some, &to->zero, 8);
    }
    return count;
}

nds_status nds_hits_equal_complex(const nds_array *array, bool negated, const void *value,
                                  nds_hits **hits, nds_fault *fault) {
    NDS_REQUIRE(nds_is_searchable(array) && array->kind == NDS_COMPLEX && !array->swapped,
                "array is not a valid array of native complex numbers");
    NDS_REQUIRE(value && hits, "value or hits is NULL");
    equality to = {.matter = {UINT64_MAX, UINT64_MAX}, .zero = {.outside = negated}};
    memcpy(to.bits, value, (size_t)array->itemsize);
    const int64_t part_bits = 4 * array->itemsize;
    for (int64_t start = 0; start < 2 * part_bits; start += part_bits) {
        uint64_t sign = UINT64_C(1) << (part_bits - 1);
        if ((to.bits[start / 64] >> start % 64 & (sign - 1)) == 0) {
            to.matter[start / 64] ^= sign << start % 64;
        }
    }
    return nds_scan(array, (nds_item_test){pack_equal, &to, false}, INT64_MAX, hits);
}
