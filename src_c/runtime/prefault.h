#ifndef NDS_PREFAULT_H
#define NDS_PREFAULT_H

#include <stdint.h>

/* Faults in fresh memory in order and on all threads, ahead of writes that would otherwise have
 * several threads clear the same huge page. Overwrites one byte per page. */
void nds_prefault_pages(char *data, int64_t bytes);

#endif
