/* Random words, the bounded integers that they become by Lemire's method, and the Feistel network
 * of LazyPermutation. docs/format.md defines them all. */
#ifndef NDS_SIMD_RANDOM_H
#define NDS_SIMD_RANDOM_H

#include "simd/tiers/tiers.h"

/* `philox` works on so many blocks at once. */
enum { NDS_PHILOX_GROUP = 32 };

enum { NDS_NETWORK_ROUNDS = 12 };

/* A Feistel network on the values below high_count * 2**low_bits, as in docs/format.md. */
typedef struct {
    int low_bits;        /* 1 to 32 */
    uint32_t high_count; /* up to 2**31 */
    uint64_t keys[NDS_NETWORK_ROUNDS];
} nds_network;

struct nds_random_loops {
    /* Philox4x32-10 of the counters (first + i, third, fourth), for i below `blocks`. May go on to
     * the next multiple of NDS_PHILOX_GROUP. */
    void (*philox)(uint32_t *words, uint64_t key, uint64_t first, uint32_t third, uint32_t fourth,
                   int64_t blocks);

    /* The next three scale each word to a draw. They return false if Lemire's method may reject
     * some word, and the caller must then go through the words one by one. */

    /* Draw i is below `bound` + i. */
    bool (*partners)(uint32_t *partners, const uint32_t *words, uint32_t bound, int64_t n);
    /* Draw i is below bounds[i], and is written as its distance from bounds[i] - 1. */
    bool (*steps_back)(uint32_t *steps, const uint32_t *words, const uint32_t *bounds, int64_t n);
    /* Draw i is in [least + i * rise, end). */
    bool (*scale_words)(int64_t *out, const uint32_t *words, int64_t n, uint32_t least,
                        uint32_t rise, uint32_t end);

    /* Replaces each value by its image, or by its inverse image. */
    void (*run_network)(int64_t *values, int64_t n, const nds_network *network, bool inverse);
};

NDS_DECLARE_TOPIC(random);

#endif
