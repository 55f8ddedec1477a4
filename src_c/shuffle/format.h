/* The random draws of a shuffle, one at a time, on a CPU or a GPU. They are a stored format:
 * docs/format.md defines every bit.
 *
 * A shuffle has two steps. First, each item of a long lane draws a random *label*, and a stable
 * sort brings the items of each label together in a *bucket* (label_sort.h). A lane of up to
 * NDS_ONE_BUCKET items is one bucket already. Second, Fisher-Yates shuffles each bucket
 * (fisher_yates.h).
 *
 * A draw is found from its *address* in the stream, so threads can draw in any order. The address
 * is a position in the lane plus the lane's *origin*. Lanes with one origin get one order. */
#ifndef NDS_FORMAT_H
#define NDS_FORMAT_H

#include "simd/philox.h"

/* A longer lane is sorted into buckets first. */
#define NDS_ONE_BUCKET (INT64_C(1) << 20)

typedef enum { NDS_FOR_PARTNERS, NDS_FOR_LABELS } nds_purpose;

typedef struct {
    uint64_t key;
    int64_t total; /* the positions in all lanes of the call */
} nds_stream;

/* How many bits a label has in a lane of `n` items; 0 if it is one bucket. */
NDS_INLINE int nds_label_bits(int64_t n) {
    return n <= NDS_ONE_BUCKET ? 0 : (int)nds_min(16, nds_ceil_log2((uint64_t)n) - 16);
}

NDS_INLINE uint32_t nds_fourth_counter_word(nds_stream stream, nds_purpose purpose) {
    return (uint32_t)purpose + 2 * (uint32_t)stream.total;
}

NDS_INLINE uint32_t nds_word(nds_stream stream, int64_t i, uint32_t attempt, nds_purpose purpose) {
    uint32_t words[4];
    nds_philox_block(words, stream.key, (uint64_t)i / 4, attempt,
                     nds_fourth_counter_word(stream, purpose));
    return i & 2 ? (i & 1 ? words[3] : words[2]) : (i & 1 ? words[1] : words[0]);
}

/* The uniform draw below `bound` for `address`, given its first word. This is Lemire's method for
 * bounded integers (2019). */
NDS_INLINE uint32_t nds_finish_draw(nds_stream stream, int64_t address, uint32_t word,
                                    uint32_t bound) {
    uint64_t product = (uint64_t)word * bound;
    /* The second test is against 2**32 % bound, and the first saves working that out. */
    for (uint32_t attempt = 1;
         (uint32_t)product < bound && (uint32_t)product < (0u - bound) % bound; attempt++) {
        product = (uint64_t)nds_word(stream, address, attempt, NDS_FOR_PARTNERS) * bound;
    }
    return (uint32_t)(product >> 32);
}

#endif
