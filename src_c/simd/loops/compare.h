/* The vector loops that make and read packed bits. */
#ifndef NDS_LOOPS_COMPARE_H
#define NDS_LOOPS_COMPARE_H

#include "simd/simd.h"

/* Every comparison with one value asks whether an item's key is among `low` and the `span` integers
 * after it, wrapping round. Integers make the answer the same in any floating-point mode. */
typedef struct {
    uint64_t low;
    uint64_t span;
    bool mirrors; /* the key of an item with the sign bit has its other bits flipped */
    bool outside; /* the answer is the opposite */
} nds_key_range;

/* Bit i of the result is bit 2 * a + b of such a table, for bits i of the operands. */
typedef unsigned nds_truth_table;

/* A loop that takes a `first` bit may read one word past the last bit that it needs. */
struct nds_compare_loops {
    /* One bit per item of `width` 1, 2, 4 or 8, padded with zeros to a word. Returns their count.
     */
    int64_t (*pack_in_range)(uint64_t *words, const char *items, int64_t n,
                             const nds_key_range *range, int64_t width);
    /* The same for `n` bits from bit `skip` < 8 on. Reads no byte past the last of them. */
    int64_t (*shift)(uint64_t *words, const uint8_t *bytes, int skip, int64_t n);
    /* The same for `n` bits of two operands. */
    int64_t (*combine)(uint64_t *words, const uint64_t *a, const uint64_t *b, int64_t n,
                       nds_truth_table table);
    /* For each of up to 64 lines, sets the bits from its first on that it has in 64 columns, which
     * are words `column_step` apart. Touches no word in which it has nothing to set but the first.
     */
    void (*add_transposed)(uint64_t *words, int64_t first, int64_t lines, int64_t line_step,
                           const uint64_t *columns, int64_t column_step);

    /* Writes 0 or 1 for each of `n` bits that are `step` apart, in lines that are `line_step`
     * apart.
     */
    void (*spread)(uint8_t *flags, const uint64_t *words, int64_t first, int64_t lines,
                   int64_t line_step, int64_t n, int64_t step);
    /* Adds to each of `lines` counts the set bits among its line's `n`. */
    void (*count_along)(int64_t *counts, const uint64_t *words, int64_t first, int64_t lines,
                        int64_t line_step, int64_t n);
    /* Adds bit i of each line to count i, for `n` up to NDS_ACROSS_LENGTH. */
    void (*count_across)(int64_t *counts, const uint64_t *words, int64_t first, int64_t lines,
                         int64_t line_step, int64_t n);

    /* `blend`, for part of a result that nds_outgrows_cache(). */
    void (*blend_past_cache)(char *out, const uint8_t *flags, const char *x, const char *y,
                             int64_t n, int64_t width);
    /* A thread calls this after that, before another may read what it wrote. */
    void (*end_past_cache)(void);
};

#endif
