#define _GNU_SOURCE
#define _DARWIN_C_SOURCE
#include "runtime/pages.h"

#ifdef _WIN32
#include <windows.h>

char *nds_map_pages(int64_t bytes) {
    char *start =
        VirtualAlloc(NULL, (size_t)bytes + NDS_PAGE, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    return start ? start + NDS_PAGE : NULL;
}

void nds_unmap_pages(char *data, int64_t bytes) {
    (void)bytes;
    VirtualFree(data - NDS_PAGE, 0, MEM_RELEASE);
}

bool nds_make_pages_reclaimable(char *data, int64_t bytes) {
    return VirtualAlloc(data, (size_t)bytes, MEM_RESET, PAGE_READWRITE) != NULL;
}

void nds_ask_for_huge_pages(char *data, int64_t bytes) {
    (void)data, (void)bytes;
}

bool nds_is_address_space_capped(void) {
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION job = {0};
    return QueryInformationJobObject(NULL, JobObjectExtendedLimitInformation, &job, sizeof job,
                                     NULL) &&
           (job.BasicLimitInformation.LimitFlags &
            (JOB_OBJECT_LIMIT_PROCESS_MEMORY | JOB_OBJECT_LIMIT_JOB_MEMORY));
}

bool nds_system_overcommits(void) {
    return true;
}

/* By default the page file may grow to three times the memory. Below that, Windows itself refuses
 * what it could not back. Wine refuses nothing. */
int64_t nds_usable_memory(bool with_swap) {
    MEMORYSTATUSEX status = {.dwLength = sizeof status};
    GlobalMemoryStatusEx(&status);
    return (int64_t)(with_swap ? 4 * status.ullTotalPageFile : status.ullTotalPhys);
}

#else
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/sysinfo.h>
#endif

#include "runtime/atomic.h"
#include "runtime/host.h"

#if defined(__linux__) && !defined(MADV_FREE)
#define MADV_FREE 8 /* wheels are built against headers older than the kernels that run them */
#endif

/* A block that starts on a huge page is quicker to fault in and to give back. But the gap before it
 * makes it a mapping of its own, and Linux limits those (vm.max_map_count). So beyond this many
 * blocks, new ones lie side by side as NumPy's do, and the system merges them. */
enum { MOST_ALIGNED_BLOCKS = 32 };

static nds_atomic mapped_blocks; /* Any thread changes it, as it maps or unmaps a block. */
static bool huge_pages_allowed;  /* It is written once, when the library is loaded. */

NDS_ON_LOAD(read_huge_page_setting) {
    const char *setting = getenv("NUMPY_MADVISE_HUGEPAGE");
    huge_pages_allowed = !setting || strtol(setting, NULL, 10) != 0;
}

static void advise_huge_pages(char *data, size_t bytes) {
#ifdef __linux__
    size_t skipped = -(uintptr_t)data % (size_t)sysconf(_SC_PAGESIZE);
    madvise(data + skipped, bytes - skipped, MADV_HUGEPAGE);
#else
    (void)data, (void)bytes;
#endif
}

void nds_ask_for_huge_pages(char *data, int64_t bytes) {
    if (huge_pages_allowed && bytes >= 2 * NDS_HUGE_PAGE) {
        advise_huge_pages(data, (size_t)bytes);
    }
}

char *nds_map_pages(int64_t bytes) {
    bool aligned = huge_pages_allowed && bytes >= NDS_HUGE_PAGE &&
                   nds_atomic_load(&mapped_blocks) < MOST_ALIGNED_BLOCKS;
    size_t slack = aligned ? NDS_HUGE_PAGE : 0, size = (size_t)bytes + NDS_PAGE;
    char *start =
        mmap(NULL, size + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) {
        return NULL;
    }
    nds_atomic_add(&mapped_blocks, 1);
    if (aligned) {
        size_t skipped = -(uintptr_t)(start + NDS_PAGE) % slack;
        if (skipped) {
            munmap(start, skipped);
        }
        start += skipped;
        munmap(start + size, slack - skipped);
        advise_huge_pages(start, size);
    } else {
        nds_ask_for_huge_pages(start, (int64_t)size);
    }
    return start + NDS_PAGE;
}

void nds_unmap_pages(char *data, int64_t bytes) {
    munmap(data - NDS_PAGE, (size_t)bytes + NDS_PAGE);
    nds_atomic_add(&mapped_blocks, -1);
}

bool nds_make_pages_reclaimable(char *data, int64_t bytes) {
    return madvise(data, (size_t)bytes, MADV_FREE) == 0;
}

bool nds_is_address_space_capped(void) {
    struct rlimit all, data;
    return getrlimit(RLIMIT_AS, &all) != 0 || all.rlim_cur != RLIM_INFINITY ||
           getrlimit(RLIMIT_DATA, &data) != 0 || data.rlim_cur != RLIM_INFINITY;
}

bool nds_system_overcommits(void) {
    FILE *setting = fopen("/proc/sys/vm/overcommit_memory", "r");
    if (!setting) {
        return true;
    }
    int mode = fgetc(setting);
    fclose(setting);
    return mode != '2';
}

static int64_t machine_swap(void) {
#ifdef __linux__
    struct sysinfo machine;
    return sysinfo(&machine) == 0 ? (int64_t)machine.totalswap * machine.mem_unit : 0;
#else
    return 0;
#endif
}

int64_t nds_usable_memory(bool with_swap) {
    int64_t machine = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    return nds_memory_quota("", machine, with_swap ? machine_swap() : 0);
}
#endif
