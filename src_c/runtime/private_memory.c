#define _POSIX_C_SOURCE 200809L
#include "runtime/private_memory.h"

#if defined(_WIN32)
#include <windows.h>

bool nds_is_private_memory(const char *data, int64_t bytes) {
    MEMORY_BASIC_INFORMATION region;
    for (const char *end = data + bytes; data < end;
         data = (const char *)region.BaseAddress + region.RegionSize) {
        if (!VirtualQuery(data, &region, sizeof region) || region.Type != MEM_PRIVATE) {
            return false;
        }
    }
    return true;
}

#elif defined(__linux__)
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Listing one mapping takes about as long as copying this many bytes. */
enum { BYTES_PER_MAPPING = 16 << 10, FEWEST_MAPPINGS = 32 };

bool nds_is_private_memory(const char *data, int64_t bytes) {
    int64_t lines_left = bytes / BYTES_PER_MAPPING;
    FILE *maps = lines_left >= FEWEST_MAPPINGS ? fopen("/proc/self/maps", "re") : NULL;
    if (!maps) {
        return false;
    }
    /* Each line starts "first-end rwxp", in ascending order, with "s" for "p" if it is shared. */
    uintptr_t unchecked = (uintptr_t)data, stop = unchecked + (uintptr_t)bytes, first, end;
    char flags[5];
    while (unchecked < stop && lines_left-- > 0 &&
           fscanf(maps, "%" SCNxPTR "-%" SCNxPTR " %4s%*[^\n]", &first, &end, flags) == 3) {
        if (end > unchecked) {
            if (first > unchecked || !strchr(flags, 'p')) {
                break;
            }
            unchecked = end;
        }
    }
    fclose(maps);
    return unchecked >= stop;
}

#else
bool nds_is_private_memory(const char *data, int64_t bytes) {
    (void)data, (void)bytes;
    return false;
}
#endif
