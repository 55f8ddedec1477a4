#ifndef NDS_MEMORY_H
#define NDS_MEMORY_H

#include <stdint.h>
#include <stdlib.h>

/* Scratch for `count` items, holding anything at first. NULL if it cannot be had, or is more than
 * nds_memory_left(). */
void *nds_allocate(int64_t count, int64_t width);

/* As realloc(): on failure the old block stays valid. */
void *nds_reallocate(void *block, int64_t count, int64_t width);

/* The only way to release a block from the two above: free() is not. Takes NULL. */
void nds_free(void *block);

/* The machine's or the container's memory and swap, less the large blocks that are in use. A system
 * that overcommits would grant more, and then kill the process that fills it. */
int64_t nds_memory_left(void);

/* Tests pretend that only so much memory is left; 0 restores the real figure. */
void nds_set_memory_left(int64_t bytes);

#endif
