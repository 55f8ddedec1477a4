/* Look-up tables for vector permutes, indexed by a few bits of a mask. They are written once, when
 * the library loads. */
#ifndef NDS_SIMD_TABLES_H
#define NDS_SIMD_TABLES_H

#include "runtime/compiler.h"

enum { NDS_WIDEST_SHUFFLED = 8 };

/* The number and the positions of the set bits of a byte. */
extern uint8_t nds_bit_counts[256];
extern uint8_t nds_bit_positions[256][8];

/* [width - 1][bits]: the byte shuffle that moves the selected items of 16 bytes to the front. */
extern uint8_t nds_compress_shuffles[NDS_WIDEST_SHUFFLED][256][16];

/* How many items one such shuffle covers: a power of two, so that it divides a word. */
NDS_INLINE int nds_items_per_shuffle(int64_t width) {
    return width <= 2 ? 8 : width <= 4 ? 4 : 2;
}

void nds_fill_tables(void);

#endif
