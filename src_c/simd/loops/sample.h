/* The vector loops of choice and LazyPermutation. */
#ifndef NDS_LOOPS_SAMPLE_H
#define NDS_LOOPS_SAMPLE_H

#include "simd/simd.h"

enum { NDS_NETWORK_ROUNDS = 12 };

/* A Feistel network on the values below high_count * 2**low_bits, as in docs/shuffle.md. */
typedef struct {
    int low_bits;        /* 1 to 32 */
    uint32_t high_count; /* up to 2**31 */
    uint64_t keys[NDS_NETWORK_ROUNDS];
} nds_network;

struct nds_sample_loops {
    /* Scales word i to a draw in [least + i * rise, end). Returns false if some word may have to be
     * drawn again. */
    bool (*scale_words)(int64_t *out, const uint32_t *words, int64_t n, uint32_t least,
                        uint32_t rise, uint32_t end);
    /* Replaces each value by its image, or by its inverse image. */
    void (*run_network)(int64_t *values, int64_t n, const nds_network *network, bool inverse);
};

#endif
