#include "simd/tiers/tables.h"

uint8_t nds_bit_counts[256];
uint8_t nds_bit_positions[256][8];
uint8_t nds_compress_shuffles[NDS_WIDEST_SHUFFLED][256][16];

/* Lists the bytes of the items that `bits` selects. */
static void list_bytes(uint8_t *out, unsigned bits, int width) {
    for (; bits; bits &= bits - 1) {
        for (int byte = 0; byte < width; byte++) {
            *out++ = (uint8_t)(nds_lowest_bit(bits) * width + byte);
        }
    }
}

void nds_fill_tables(void) {
    for (unsigned bits = 0; bits < 256; bits++) {
        nds_bit_counts[bits] = (uint8_t)nds_popcount(bits);
        list_bytes(nds_bit_positions[bits], bits, 1);
    }
    for (int width = 1; width <= NDS_WIDEST_SHUFFLED; width++) {
        for (unsigned bits = 0; bits < 1u << nds_items_per_shuffle(width); bits++) {
            list_bytes(nds_compress_shuffles[width - 1][bits], bits, width);
        }
    }
}
