/* The sums of ragged rows. All their arithmetic on floats is behind this table, so a compiler
 * cannot move it across the caller's change of floating-point mode. */
#ifndef NDS_SIMD_SUMS_H
#define NDS_SIMD_SUMS_H

#include "simd/tiers/tiers.h"

/* What the sums can read. Floats are added as doubles, and integers wrap. */
typedef enum {
    NDS_ADD_FLOATS,
    NDS_ADD_DOUBLES,
    NDS_ADD_INTEGERS,
    /* These two are only for the picked lines of simd/lines.h. */
    NDS_ADD_HALVES,
    NDS_ADD_BFLOATS,
} nds_addend;

/* Calls an NDS_INLINE `body` with `type` as its last argument, as a constant. */
#define NDS_BY_ADDEND(type, body, ...)                                                             \
    switch (type) {                                                                                \
    case NDS_ADD_FLOATS: body(__VA_ARGS__, NDS_ADD_FLOATS); break;                                 \
    case NDS_ADD_DOUBLES: body(__VA_ARGS__, NDS_ADD_DOUBLES); break;                               \
    default: body(__VA_ARGS__, NDS_ADD_INTEGERS);                                                  \
    }

NDS_INLINE int64_t nds_addend_width(nds_addend type) {
    return type >= NDS_ADD_HALVES ? 2 : type == NDS_ADD_FLOATS ? 4 : 8;
}

typedef union {
    double real;
    uint64_t integer;
} nds_total;

/* Item j of a row is added to slot j % NDS_SUM_SLOTS, which starts as +0. This is their total. */
enum { NDS_SUM_SLOTS = 8 };
#define NDS_FOLDED(x) (((x[0] + x[4]) + (x[2] + x[6])) + ((x[1] + x[5]) + (x[3] + x[7])))

struct nds_sums_loops {
    /* Converts integers, or floats of two or four bytes. */
    void (*to_doubles)(nds_total *out, const char *items, int64_t n, nds_kind kind, int64_t width);
    /* Sets the total of each row; `items` starts at offsets[0]. */
    void (*sum_rows)(nds_total *totals, const char *items, const int64_t *offsets, int64_t count,
                     nds_addend type);
    /* Adds each of `n` later totals to its own. */
    void (*merge)(nds_total *totals, const nds_total *later, int64_t n, bool are_reals);
    /* Divides each of `count` runs of `n` doubles by its divisor. */
    void (*divide)(nds_total *totals, const double *divisors, int64_t count, int64_t n);
    /* Writes `count` runs of `n` doubles as floats of any kind, with one pattern for NaN.
     * Unless `offsets` is NULL, run i is first divided by the length of row i. */
    void (*store_reals)(char *out, nds_total *totals, const int64_t *offsets, int64_t count,
                        int64_t n, nds_kind kind, int64_t width);
};

NDS_DECLARE_TOPIC(sums);

#endif
