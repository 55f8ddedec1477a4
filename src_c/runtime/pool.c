#define _POSIX_C_SOURCE 200809L
#include "runtime/pool.h"

#include <stdlib.h>

#include "runtime/pages.h"
#include "runtime/poison.h"

#ifdef _WIN32
#include <windows.h>
static SRWLOCK mutex = SRWLOCK_INIT;
#define LOCK AcquireSRWLockExclusive
#define UNLOCK ReleaseSRWLockExclusive
#else
#include <pthread.h>
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
#define LOCK pthread_mutex_lock
#define UNLOCK pthread_mutex_unlock
#endif

enum { DEFAULT_LIMIT = 512 << 20, SHARE_OF_MEMORY = 16 };

/* Making small pages reclaimable takes longer than filling them. So the newest blocks are spared
 * that, up to this share of the limit, and never more than malloc() too would hold on to. */
enum { RESIDENT_SHARE = 32, MOST_RESIDENT = 16 << 20 };

/* Asking for the caps would show in the time of a small block, so the answer serves until so many
 * bytes have been freed, a block is mapped, or the pool is released. */
enum { FREED_BETWEEN_CHECKS = 8 << 20 };

/* A kept block's record. It stands in the page before the data, which is never reclaimable. */
typedef struct kept_block {
    struct kept_block *older;
    struct kept_block *newer;
    nds_block block;
    bool resident; /* The block has not yet been offered to the system to reclaim. */
} kept_block;

/* Any thread may read and write this and the records, while it holds the mutex. */
static struct {
    kept_block ends; /* The list's sentinel: `older` is the newest block, `newer` the oldest. */
    int64_t limit;
    bool limit_is_chosen;
    int64_t kept;
    int64_t resident;
    int64_t until_check;
} pool = {.ends = {.older = &pool.ends, .newer = &pool.ends}};

static void lock(void) {
    LOCK(&mutex);
}

static void unlock(void) {
    UNLOCK(&mutex);
}

static void add(nds_block block) {
    kept_block *record = (kept_block *)(void *)(block.data - NDS_POOL_HEADER) - 1;
    *record = (kept_block){pool.ends.older, &pool.ends, block, true};
    record->older->newer = record;
    pool.ends.older = record;
    pool.kept += block.capacity;
    pool.resident += block.capacity;
}

static nds_block withdraw(const kept_block *record) {
    record->older->newer = record->newer;
    record->newer->older = record->older;
    pool.kept -= record->block.capacity;
    pool.resident -= record->resident ? record->block.capacity : 0;
    return record->block;
}

static void discard(nds_block block) {
    NDS_UNPOISON(block.data - NDS_POOL_HEADER, NDS_POOL_HEADER + block.capacity);
    nds_unmap_pages(block.data, block.capacity);
}

static void shrink_to(int64_t bytes) {
    while (pool.kept > bytes) {
        discard(withdraw(pool.ends.newer));
    }
}

/* Makes all but the newest `allowance` bytes reclaimable. Where the system refuses, as gVisor does,
 * a block is kept only if the user has chosen the limit, since no pressure could take it back. */
static void limit_resident(int64_t allowance) {
    int64_t spared = 0;
    for (kept_block *record = pool.ends.older, *next; pool.resident > allowance; record = next) {
        nds_block block = record->block;
        next = record->older;
        if (!record->resident) {
            continue;
        }
        if (spared + block.capacity <= allowance) {
            spared += block.capacity;
        } else if (nds_make_pages_reclaimable(block.data, block.capacity) || pool.limit_is_chosen) {
            record->resident = false;
            pool.resident -= block.capacity;
        } else {
            discard(withdraw(record));
        }
    }
}

/* The spare bytes let a slightly larger result use the block next. Whole huge pages would be
 * quicker to give back, but the last would take its full size for as long as the result lives. */
static int64_t capacity_for(int64_t bytes) {
    return nds_ceil_div(bytes + bytes / 16, NDS_PAGE) * NDS_PAGE;
}

/* Returns the most that may be kept now, which is nothing under a cap, and shrinks to it. */
static int64_t apply_limit(void) {
    int64_t limit = nds_is_address_space_capped() ? 0 : pool.limit;
    pool.until_check = limit > 0 ? FREED_BETWEEN_CHECKS : 0;
    shrink_to(limit);
    return limit;
}

nds_block nds_pool_take(int64_t bytes) {
    nds_block block = {NULL, 0};
    if (bytes < NDS_SMALLEST_POOLED) {
        return block;
    }
    lock();
    for (kept_block *each = pool.ends.older; each != &pool.ends; each = each->older) {
        if (nds_block_suits(each->block.capacity, bytes)) {
            block = withdraw(each);
            break;
        }
    }
    int64_t limit = block.data ? 0 : apply_limit();
    unlock();
    if (bytes < limit) {
        block.capacity = nds_min(capacity_for(bytes), limit);
        block.data = nds_map_pages(block.capacity);
    }
    return block;
}

void nds_pool_give(nds_block block) {
    NDS_POISON(block.data, block.capacity);
    lock();
    add(block);
    if ((pool.until_check -= block.capacity) <= 0) {
        apply_limit();
    }
    shrink_to(pool.limit);
    limit_resident(nds_min(pool.limit / RESIDENT_SHARE, MOST_RESIDENT));
    unlock();
}

void nds_release_memory(void) {
    lock();
    shrink_to(0);
    pool.until_check = 0;
    unlock();
}

void nds_close_pool(void) {
    lock();
    pool.limit = 0;
    shrink_to(0);
    unlock();
}

int64_t nds_pool_kept(void) {
    lock();
    int64_t kept = pool.kept;
    unlock();
    return kept;
}

int64_t nds_pool_limit(void) {
    lock();
    int64_t limit = apply_limit();
    unlock();
    return limit;
}

/* Returns a negative number unless the text is a count. */
static int64_t count_in(const char *text) {
    char *end = NULL;
    int64_t count = text ? strtoll(text, &end, 10) : 0;
    return end == text || *end != '\0' ? -1 : count;
}

int64_t nds_pool_limit_for(const char *megabytes, const char *trim_threshold, int64_t memory) {
    if (count_in(megabytes) >= 0) {
        return nds_min(count_in(megabytes), INT32_MAX) << 20;
    }
    int64_t most = count_in(trim_threshold) >= 0 ? count_in(trim_threshold) : DEFAULT_LIMIT;
    return nds_clamp(memory / SHARE_OF_MEMORY, 0, nds_min(most, DEFAULT_LIMIT)) / NDS_PAGE *
           NDS_PAGE;
}

#ifndef _WIN32
/* To write to a kept block, a child would have to copy it. */
static void start_child(void) {
    shrink_to(0);
    pool.until_check = 0;
    unlock();
}
#endif

NDS_ON_LOAD(open_pool) {
    pool.limit_is_chosen = count_in(getenv("NDSIFT_POOL_MB")) >= 0;
    pool.limit = nds_pool_limit_for(getenv("NDSIFT_POOL_MB"), getenv("MALLOC_TRIM_THRESHOLD_"),
                                    nds_system_overcommits() ? nds_usable_memory(false) : 0);
#ifndef _WIN32
    pthread_atfork(lock, unlock, start_child);
#endif
}
