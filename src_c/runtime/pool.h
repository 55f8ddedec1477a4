/* Large blocks that were freed, kept so that the next one needs no fresh pages. */
#ifndef NDS_POOL_H
#define NDS_POOL_H

#include "ndsift.h"
#include "runtime/compiler.h"

/* Smaller blocks are left to malloc(). */
enum { NDS_SMALLEST_POOLED = 256 << 10 };

/* A block's holder may also use this many bytes in front of its data. */
enum { NDS_POOL_HEADER = 64 };

typedef struct {
    char *data;
    int64_t capacity;
} nds_block;

/* A block of over `bytes`, kept or fresh. Its data is NULL if the pool has no use for such a block
 * or cannot get one. */
nds_block nds_pool_take(int64_t bytes);
void nds_pool_give(nds_block block);

/* Whether a block holds `bytes`, with not too much to spare. */
NDS_INLINE bool nds_block_suits(int64_t capacity, int64_t bytes) {
    return bytes < capacity && capacity - bytes <= bytes / 2;
}

/* Keeps nothing from now on, for a process that another program manages by its resident size. */
void nds_close_pool(void);

/* The bytes that are kept now, and the most that may be. */
int64_t nds_pool_kept(void);
int64_t nds_pool_limit(void);

/* The limit for values of NDSIFT_POOL_MB and MALLOC_TRIM_THRESHOLD_, which may be NULL, with so
 * much usable memory. The second says how much freed memory malloc() may keep. Programs that watch
 * the resident size set it, as Dask does for its workers. */
int64_t nds_pool_limit_for(const char *megabytes, const char *trim_threshold, int64_t memory);

#endif
