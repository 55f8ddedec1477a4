#define _GNU_SOURCE
#include "runtime/memory.h"

#include "runtime/compiler.h"

#ifdef __linux__
#include <sys/mman.h>
#endif

enum { HUGE_PAGES_FROM = 4 << 20 };

static void ask_for_huge_pages(void *block, size_t bytes) {
#ifdef __linux__
    /* Aligned for the largest base page in use, 64 KiB. Only a hint, so failure is harmless. */
    size_t skip = -(uintptr_t)block % 65536;
    madvise((char *)block + skip, bytes - skip, MADV_HUGEPAGE);
#else
    (void)block, (void)bytes;
#endif
}

void *nds_reallocate(void *block, int64_t count, int64_t width) {
    if (width > 0 && count > PTRDIFF_MAX / width) {
        return NULL;
    }
    size_t bytes = (size_t)nds_max(count * width, 1);
    block = realloc(block, bytes);
    if (block && bytes >= HUGE_PAGES_FROM) {
        ask_for_huge_pages(block, bytes);
    }
    return block;
}

void *nds_allocate(int64_t count, int64_t width) {
    return nds_reallocate(NULL, count, width);
}

void nds_free(void *block) {
    free(block);
}
