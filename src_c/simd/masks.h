/* Masks, as flags (a byte for each item) and as words (a bit for each): making them, counting their
 * hits, and turning one form into the other. */
#ifndef NDS_SIMD_MASKS_H
#define NDS_SIMD_MASKS_H

#include "simd/tiers/tiers.h"

/* The most words that `rank` reads, the most items that `count_true` takes, and the most columns
 * that `count_true_across` takes. */
enum { NDS_RANK_WORDS = 129, NDS_LONGEST_COUNT = 16384, NDS_COUNTED_COLUMNS = 1024 };

/* Bit i of the result is bit 2 * a + b of such a table, for bits i of the operands. */
typedef unsigned nds_truth_table;

/* A loop that writes words pads the last with zeros, and returns how many bits it set. A loop that
 * takes a `first` bit may read one word past the last bit that it needs. */
struct nds_masks_loops {
    /* Sets each flag to 1 if its item has any of `bits` set, and otherwise to 0. An item of `width`
     * 16 is tested in both halves. */
    void (*truth)(uint8_t *flags, const char *items, int64_t n, uint64_t bits, int64_t width);
    /* Counts the flags that `truth` would set. */
    int64_t (*count_true)(const char *items, int64_t n, uint64_t bits, int64_t width);
    /* Adds those of each of `n` columns to its count, for up to 255 lines. */
    void (*count_true_across)(int64_t *counts, const char *items, int64_t n, int64_t lines,
                              int64_t line_step, uint64_t bits, int64_t width);

    /* Sets one bit for each flag that is nonzero. */
    int64_t (*pack)(uint64_t *words, const uint8_t *flags, int64_t n);
    /* Copies `n` bits from bit `skip` < 8 on. Reads no byte past the last of them. */
    int64_t (*shift)(uint64_t *words, const uint8_t *bytes, int skip, int64_t n);
    /* Combines `n` bits of two operands. */
    int64_t (*combine)(uint64_t *words, const uint64_t *a, const uint64_t *b, int64_t n,
                       nds_truth_table table);
    /* Transposes a square of 64 columns, which are words `column_step` apart, and ORs its first
     * `lines` lines into `words`. Line i goes to bit `first` + i * `line_step`. Where a line
     * straddles two words, the second is touched only if the line sets a bit in it. */
    void (*add_transposed)(uint64_t *words, int64_t first, int64_t lines, int64_t line_step,
                           const uint64_t *columns, int64_t column_step);

    /* Writes a flag of 0 or 1 for each of `n` bits that are `step` apart, in each of `lines` lines
     * that are `line_step` apart. */
    void (*unpack)(uint8_t *flags, const uint64_t *words, int64_t first, int64_t lines,
                   int64_t line_step, int64_t n, int64_t step);
    /* Writes `base` + the position of `n` set bits, after passing over `skip` of them. May write
     * NDS_BATCH_SLACK values more. `per_mille` is the share of bits that are set, which picks the
     * method.
     */
    void (*decode)(int64_t *out, const uint64_t *words, int64_t skip, int64_t n, int64_t base,
                   int64_t per_mille);
    /* For ascending positions within NDS_RANK_WORDS words that start at bit `base`, writes `before`
     * plus the set bits below each. Reads no word past that of the last position. */
    void (*rank)(int64_t *out, const int64_t *positions, int64_t n, const uint64_t *words,
                 int64_t base, int64_t before);
    /* Adds to each of `lines` counts the set bits among its line's `n`. */
    void (*count_along)(int64_t *counts, const uint64_t *words, int64_t first, int64_t lines,
                        int64_t line_step, int64_t n);
    /* Adds bit i of each line to count i, for i below `n`. */
    void (*count_across)(int64_t *counts, const uint64_t *words, int64_t first, int64_t lines,
                         int64_t line_step, int64_t n);
};

NDS_DECLARE_TOPIC(masks);

#endif
