#ifndef NDS_MEMORY_H
#define NDS_MEMORY_H

#include <stdint.h>
#include <stdlib.h>

/* Scratch for `count` items, released with free(). NULL if it cannot be had. */
void *nds_allocate(int64_t count, int64_t width);

/* As realloc(): on failure the old block stays valid. */
void *nds_reallocate(void *block, int64_t count, int64_t width);

/* Faults in fresh memory in order and on all threads, ahead of writes that would otherwise have
 * several threads clear the same huge page. Overwrites one byte per page. */
void nds_touch_pages(char *data, int64_t bytes);

#endif
