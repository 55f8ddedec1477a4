/* A mask packed to private bits, with a running count per block. Outputs are sized and filled from
 * these alone, so a mask that another thread changes cannot overrun them. */
#ifndef NDS_HITS_H
#define NDS_HITS_H

#include "array/view.h"
#include "runtime/parallel.h"

enum { NDS_BLOCK_ITEMS = 8192, NDS_BLOCK_WORDS = NDS_BLOCK_ITEMS / 64 };

struct nds_hits {
    int64_t size;  /* items in the mask */
    int64_t count; /* hits, up to the limit */
    int64_t blocks;
    uint64_t *words; /* the last is padded with zeros, and followed by a spare word */
    int64_t *before; /* the hits before each block, and after the last the total */
};

/* Whether a result's start will have left the cache by the time that its end is written: from 32
 * MiB, or less when tests lower the grain. */
NDS_INLINE bool nds_outgrows_cache(int64_t bytes) {
    return bytes / 128 >= nds_grain();
}

/* Where the bits of new hits come from. */
typedef struct {
    /* Packs items [first, first + n), which are one block, and returns how many are set. */
    int64_t (*pack)(const void *context, uint64_t *words, int64_t first, int64_t n);
    const void *context;
    int64_t cost; /* of a block */
    /* NULL, or writes all the words ahead of `pack`. It needs a limit of at least the size. */
    void (*fill)(const void *context, uint64_t *words, int64_t count);
} nds_block_source;

nds_status nds_hits_build(nds_block_source source, int64_t size, int64_t limit, nds_hits **hits);

/* Whether these are the hits of a mask of `size` items, with none cut off by a limit. */
bool nds_hits_are_all_of(const nds_hits *hits, int64_t size);

NDS_INLINE bool nds_hits_are_whole(const nds_hits *hits) {
    return hits && nds_hits_are_all_of(hits, hits->size);
}

/* Checks that these are all the hits of a mask of that shape, and describes them as a bit
 * array (see find/bit_arrays.h) in C order. */
nds_status nds_hits_lay_out(const nds_hits *hits, int ndim, const int64_t *shape, nds_array *mask,
                            nds_fault *fault);

/* Checks the arguments that say where coordinates go. Those from `first_axis` on are written as
 * they are. */
nds_status nds_check_coords(const nds_hits *hits, int ndim, const int64_t *shape, int first_axis,
                            const void *out, int64_t width, nds_fault *fault);

/* Writes the flat positions of hits [first, first + n), and up to NDS_BATCH_SLACK values more. */
void nds_hits_read(const nds_hits *hits, int64_t first, int64_t n, int64_t *positions);

/* What reading one hit costs, which grows as they thin out. */
int64_t nds_hits_read_cost(const nds_hits *hits);

#endif
