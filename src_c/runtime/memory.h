#ifndef NDS_MEMORY_H
#define NDS_MEMORY_H

#include <stdint.h>
#include <stdlib.h>

/* Scratch for `count` items, holding anything at first. NULL if it cannot be had. */
void *nds_allocate(int64_t count, int64_t width);

/* As realloc(): on failure the old block stays valid. */
void *nds_reallocate(void *block, int64_t count, int64_t width);

/* The only way to release a block from the two above: free() is not. Takes NULL. */
void nds_free(void *block);

#endif
