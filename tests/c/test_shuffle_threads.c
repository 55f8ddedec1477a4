/* Shuffles of rows on many threads, against the order that one thread gives. */
#define _POSIX_C_SOURCE 200809L
#include <string.h>

#include "check.h"
#include "runtime/parallel.h"
#include "runtime/private_memory.h"
#include "shuffle/shuffle.h"

#ifdef __linux__
#include <sys/mman.h>
#endif

enum { KEY = 7, IN_PRIVATE = 0, IN_UNKNOWN, COPIED, WAYS };

static void check_rows(int64_t rows, int64_t columns, int threads) {
    size_t count = (size_t)(rows * columns);
    int32_t *order = malloc((size_t)rows * sizeof *order), *table = malloc(count * sizeof *table);
    int32_t *copy = malloc(count * sizeof *copy);
    CHECK(order && table && copy);
    nds_set_num_threads(1);
    CHECK(nds_permutation(rows, KEY, order, sizeof *order, NULL) == NDS_OK);
    nds_set_num_threads(threads);
    for (int way = 0; way < WAYS; way++) {
        for (size_t i = 0; i < count; i++) {
            table[i] = (int32_t)i;
        }
        int32_t *result = way == COPIED ? copy : table;
        nds_array array = nds_contiguous(table, NDS_INT, 4, 2, (int64_t[]){rows, columns});
        nds_array out = nds_contiguous(result, NDS_INT, 4, 2, (int64_t[]){rows, columns});
        nds_target target = {.is_private = way == IN_PRIVATE};
        CHECK(nds_shuffle_into(&array, (nds_axes){0, 1}, KEY, &out, target, NULL) == NDS_OK);
        for (int64_t i = 0; i < rows * columns; i++) {
            CHECK(result[i] == order[i / columns] * columns + i % columns);
        }
    }
    free(order);
    free(table);
    free(copy);
}

/* A wrong "private" would let a shuffle put a file at risk. */
static void mappings_are_told_apart(void) {
#ifdef __linux__
    enum { HALF = 64 << 20 };
    FILE *file = fopen("/dev/zero", "r+");
    CHECK(file);
    char *data = mmap(NULL, 2 * HALF, PROT_READ | PROT_WRITE, MAP_PRIVATE, fileno(file), 0);
    CHECK(data != MAP_FAILED && nds_is_private_memory(data, 2 * HALF));
    CHECK(mmap(data + HALF, HALF, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fileno(file),
               0) == data + HALF);
    CHECK(nds_is_private_memory(data, HALF));
    CHECK(!nds_is_private_memory(data, HALF + 1));
    CHECK(!nds_is_private_memory(data + HALF, HALF));
    munmap(data, 2 * HALF);
    fclose(file);
#endif
}

int main(void) {
    mappings_are_told_apart();
    nds_set_grain(2000);
    const int teams[] = {1, 2, 7, 64};
    for (int i = 0; i < 4; i++) {
        check_rows(5, 300, teams[i]);
        check_rows(500, 300, teams[i]);
        check_rows(20011, 1, teams[i]);
        check_rows(20011, 5, teams[i]);
        check_rows(20011, 17, teams[i]);
    }
    nds_set_grain(50000);
    check_rows(NDS_ONE_BUCKET + 1, 1, 7);
    return 0;
}
