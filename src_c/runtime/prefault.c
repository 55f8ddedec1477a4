#include "runtime/prefault.h"

#include "runtime/parallel.h"

enum { PAGE = 4096 };

static int64_t write_pages(const void *job, nds_range pages) {
    char *data = *(char *const *)job;
    for (int64_t page = pages.first; page < pages.end; page++) {
        data[page * PAGE] = 0;
    }
    return NDS_NO_FAULT;
}

void nds_prefault_pages(char *data, int64_t bytes) {
    nds_parallel_for(bytes / PAGE, PAGE, write_pages, &data);
}
