/* Whole pages of memory, straight from the operating system. */
#ifndef NDS_PAGES_H
#define NDS_PAGES_H

#include "runtime/compiler.h"

/* The largest base page in use, and the usual huge one. */
enum { NDS_PAGE = 64 << 10, NDS_HUGE_PAGE = 2 << 20 };

/* Fresh memory, with one more NDS_PAGE in front of it; NULL if it cannot be had. `bytes` is a
 * multiple of NDS_PAGE. */
char *nds_map_pages(int64_t bytes);
void nds_unmap_pages(char *data, int64_t bytes);

/* Lets the system reclaim each page until it is next written, as MADV_FREE does. Returns false if
 * the system refuses. */
bool nds_make_pages_reclaimable(char *data, int64_t bytes);

/* Does nothing under NUMPY_MADVISE_HUGEPAGE=0, or for fewer bytes than NumPy would ask it for. */
void nds_ask_for_huge_pages(char *data, int64_t bytes);

/* Whether even reclaimable pages count against a limit of this process, and so could make an
 * allocation fail. */
bool nds_is_address_space_capped(void);

/* False if Linux is set to count even reclaimable pages against the allocations of every process.
 */
bool nds_system_overcommits(void);

/* The machine's memory in bytes, or the container's if that is less. */
int64_t nds_usable_memory(bool with_swap);

#endif
