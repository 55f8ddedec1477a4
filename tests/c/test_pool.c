/* The pool's rules, through the allocator. */
#include <string.h>

#include "check.h"
#include "runtime/memory.h"
#include "runtime/parallel.h"
#include "runtime/pool.h"

#define MIB (INT64_C(1) << 20)

static char *filled(int64_t bytes, char value) {
    char *block = nds_allocate(bytes, 1);
    CHECK(block && (uintptr_t)block % 16 == 0);
    return memset(block, value, (size_t)bytes);
}

static bool holds(const char *block, int64_t bytes, char value) {
    return block[0] == value && memcmp(block, block + 1, (size_t)bytes - 1) == 0;
}

static void test_limits(void) {
    CHECK(nds_pool_limit_for(NULL, NULL, 65536 * MIB) == 512 * MIB);
    CHECK(nds_pool_limit_for(NULL, NULL, 1024 * MIB) == 64 * MIB);
    CHECK(nds_pool_limit_for("0", NULL, 1024 * MIB) == 0);
    CHECK(nds_pool_limit_for("2048", NULL, 1024 * MIB) == 2048 * MIB);
    CHECK(nds_pool_limit_for("99999999999999999999", NULL, MIB) > 0);
    CHECK(nds_pool_limit_for(NULL, "65536", 1024 * MIB) == 65536);
    CHECK(nds_pool_limit_for(NULL, "-1", 1024 * MIB) == 64 * MIB);
    CHECK(nds_pool_limit_for("9", "65536", 1024 * MIB) == 9 * MIB);
    const char *unusable[] = {"", "-1", "1G", "many"};
    for (int i = 0; i < 4; i++) {
        CHECK(nds_pool_limit_for(unusable[i], NULL, 1024 * MIB) == 64 * MIB);
    }
}

static void test_near_sizes_share_a_block(void) {
    for (int64_t bytes = 300 << 10; bytes < 20 * MIB; bytes += bytes / 3) {
        nds_release_memory();
        CHECK(nds_pool_kept() == 0);
        nds_free(filled(bytes, 1));
        int64_t kept = nds_pool_kept();
        CHECK(kept > bytes);
        for (int percent = 90; percent <= 105; percent += 5) {
            char *near = filled(bytes * percent / 100, 2);
            CHECK(nds_pool_kept() == 0);
            nds_free(near);
        }
        char *small = filled(bytes / 2, 3);
        CHECK(nds_pool_kept() == kept);
        nds_free(small);
    }
}

static void test_the_limit_holds(void) {
    enum { BLOCKS = 12 };
    int64_t limit = nds_pool_limit();
    void *blocks[BLOCKS];
    for (int i = 0; i < BLOCKS; i++) {
        CHECK((blocks[i] = nds_allocate(i == 0 ? limit + 1 : limit / 8, 1)));
    }
    for (int i = 0; i < BLOCKS; i++) {
        nds_free(blocks[i]);
        CHECK(nds_pool_kept() <= limit);
    }
    CHECK(nds_pool_kept() > limit / 2);
}

static void test_resizing_keeps_the_contents(void) {
    const int64_t sizes[] = {9, 70000, MIB, MIB + 9, 5 * MIB, 4 * MIB, MIB, 100, 3 * MIB};
    char *block = filled(sizes[0], 0);
    for (char i = 1; i < 9; i++) {
        CHECK((block = nds_reallocate(block, sizes[+i], 1)));
        CHECK(holds(block, nds_min(sizes[i - 1], sizes[+i]), (char)(i - 1)));
        memset(block, i, (size_t)sizes[+i]);
    }
    CHECK(!nds_reallocate(block, INT64_MAX / 2, 8) && holds(block, 3 * MIB, 8));
    nds_free(block);
}

static int64_t churn(const void *job, nds_range range) {
    (void)job;
    for (int64_t i = range.first; i < range.end; i++) {
        int64_t bytes = (4 + i % 7) << 16;
        char *block = filled(bytes, (char)i);
        CHECK(holds(block, bytes, (char)i));
        nds_free(block);
    }
    return NDS_NO_FAULT;
}

int main(void) {
    test_limits();
    CHECK(nds_pool_limit() >= 32 * MIB);
    test_near_sizes_share_a_block();
    test_the_limit_holds();
    test_resizing_keeps_the_contents();
    nds_set_num_threads(4);
    nds_parallel_for(400, MIB, churn, NULL);
    return 0;
}
