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

/* Lending small pages takes longer than filling them, so the newest blocks wait: up to this share
 * of the limit, and never more than malloc() too would hold on to. */
enum { UNLENT_SHARE = 32, MOST_UNLENT = 16 << 20 };

/* Asking for the caps would show in the time of a small block, so the answer serves until so many
 * bytes have been freed, a block is mapped, or the pool is released. */
enum { FREED_BETWEEN_CHECKS = 8 << 20 };

/* A kept block's record. It stands in the page before the data, which is never lent. */
typedef struct kept_block {
    struct kept_block *older;
    struct kept_block *newer;
    nds_block block;
    bool lent;
} kept_block;

static struct {
    kept_block ends; /* closes the ring: `older` is the newest block, and `newer` the oldest */
    int64_t limit;
    int64_t kept;
    int64_t unlent;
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
    *record = (kept_block){pool.ends.older, &pool.ends, block, false};
    record->older->newer = record;
    pool.ends.older = record;
    pool.kept += block.capacity;
    pool.unlent += block.capacity;
}

static nds_block withdraw(const kept_block *record) {
    record->older->newer = record->newer;
    record->newer->older = record->older;
    pool.kept -= record->block.capacity;
    pool.unlent -= record->lent ? 0 : record->block.capacity;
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

/* Lends all but the newest `allowance` bytes. A block that cannot be lent is not kept. */
static void lend_beyond(int64_t allowance) {
    int64_t spared = 0;
    for (kept_block *record = pool.ends.older, *next; pool.unlent > allowance; record = next) {
        nds_block block = record->block;
        next = record->older;
        if (record->lent) {
            continue;
        }
        if (spared + block.capacity <= allowance) {
            spared += block.capacity;
        } else if (nds_lend_pages(block.data, block.capacity)) {
            record->lent = true;
            pool.unlent -= block.capacity;
        } else {
            discard(withdraw(record));
        }
    }
}

/* The room to spare lets a slightly larger result use the block next. Whole huge pages would be
 * quicker to lend, but the last would take its full size for as long as the result lives. */
static int64_t capacity_for(int64_t bytes) {
    return nds_ceil_div(bytes + bytes / 16, NDS_PAGE) * NDS_PAGE;
}

static int64_t check_room(void) {
    int64_t room = nds_is_address_space_capped() ? 0 : pool.limit;
    pool.until_check = room > 0 ? FREED_BETWEEN_CHECKS : 0;
    shrink_to(room);
    return room;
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
    int64_t room = block.data ? 0 : check_room();
    unlock();
    if (bytes < room) {
        block.capacity = nds_min(capacity_for(bytes), room);
        block.data = nds_map_pages(block.capacity);
    }
    return block;
}

void nds_pool_give(nds_block block) {
    NDS_POISON(block.data, block.capacity);
    lock();
    add(block);
    if ((pool.until_check -= block.capacity) <= 0) {
        check_room();
    }
    shrink_to(pool.limit);
    lend_beyond(nds_min(pool.limit / UNLENT_SHARE, MOST_UNLENT));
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
    int64_t room = check_room();
    unlock();
    return room;
}

/* Negative unless the text is a count. */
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
    pool.limit = nds_pool_limit_for(getenv("NDSIFT_POOL_MB"), getenv("MALLOC_TRIM_THRESHOLD_"),
                                    nds_usable_memory());
#ifndef _WIN32
    pthread_atfork(lock, unlock, start_child);
#endif
}
