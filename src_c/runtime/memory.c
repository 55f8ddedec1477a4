#include "runtime/memory.h"

#include <string.h>

#include "runtime/atomic.h"
#include "runtime/pages.h"
#include "runtime/poison.h"
#include "runtime/pool.h"

/* This stands in front of every block. */
typedef struct {
    int64_t bytes;
    int64_t capacity; /* It is 0 for a block from malloc(), and not from the pool. */
} header;

static int64_t limit; /* It is written when the library is loaded, and by tests between calls. */
static nds_atomic in_use; /* Any thread changes it, as it gets or frees a large block. */

void nds_set_memory_left(int64_t bytes) {
    limit = bytes > 0 ? bytes + nds_atomic_load(&in_use) : nds_usable_memory(true);
}

NDS_ON_LOAD(read_memory_limit) {
    nds_set_memory_left(0);
}

int64_t nds_memory_left(void) {
    return nds_max(limit - nds_atomic_load(&in_use), 0);
}

/* Small blocks are left out, so that threads do not contend for the count. */
static int64_t counted(int64_t bytes) {
    return bytes < NDS_SMALLEST_POOLED ? 0 : bytes;
}

static void add_to_use(int64_t bytes) {
    if (bytes != 0) {
        nds_atomic_add(&in_use, bytes);
    }
}

static header read_header(const char *data) {
    header found;
    NDS_UNPOISON(data - sizeof found, sizeof found);
    memcpy(&found, data - sizeof found, sizeof found);
    NDS_POISON(data - sizeof found, sizeof found);
    return found;
}

static void *hand_out(char *data, header contents) {
    NDS_POISON(data, contents.capacity);
    NDS_UNPOISON(data - sizeof contents, (int64_t)sizeof contents + contents.bytes);
    memcpy(data - sizeof contents, &contents, sizeof contents);
    NDS_POISON(data - sizeof contents, sizeof contents);
    return data;
}

/* `old` is NULL or a block from the heap. */
static void *from_heap(char *old, int64_t bytes) {
    char *start = old ? old - sizeof(header) : NULL;
    char *moved = realloc(start, sizeof(header) + (size_t)bytes);
    if (!moved) {
        nds_release_memory();
        moved = realloc(start, sizeof(header) + (size_t)bytes);
    }
    if (moved) {
        nds_ask_for_huge_pages(moved, bytes);
    }
    return moved ? hand_out(moved + sizeof(header), (header){bytes, 0}) : NULL;
}

static void release(void *block, header contents) {
    if (contents.capacity > 0) {
        nds_pool_give((nds_block){block, contents.capacity});
    } else {
        free((char *)block - sizeof(header));
    }
}

static void *resize(void *block, header old, int64_t bytes) {
    if (block && nds_block_suits(old.capacity, bytes)) {
        return hand_out(block, (header){bytes, old.capacity});
    }
    nds_block pooled = nds_pool_take(bytes);
    if (!pooled.data && old.capacity == 0) {
        return from_heap(block, bytes);
    }
    char *moved = pooled.data ? hand_out(pooled.data, (header){bytes, pooled.capacity})
                              : from_heap(NULL, bytes);
    if (moved && block) {
        memcpy(moved, block, (size_t)nds_min(old.bytes, bytes));
        release(block, old);
    }
    return moved;
}

void *nds_reallocate(void *block, int64_t count, int64_t width) {
    if (width > 0 && count > PTRDIFF_MAX / 2 / width) {
        return NULL;
    }
    int64_t bytes = nds_max(count * width, 1);
    header old = block ? read_header(block) : (header){0, 0};
    int64_t growth = counted(bytes) - counted(old.bytes);
    /* A limit of 0 has not been read yet: another constructor may call before ours has run. */
    if (growth > 0 && growth > nds_memory_left() && limit > 0) {
        return NULL;
    }
    void *moved = resize(block, old, bytes);
    add_to_use(moved ? growth : 0);
    return moved;
}

void *nds_allocate(int64_t count, int64_t width) {
    return nds_reallocate(NULL, count, width);
}

void nds_free(void *block) {
    if (block) {
        header contents = read_header(block);
        add_to_use(-counted(contents.bytes));
        release(block, contents);
    }
}
