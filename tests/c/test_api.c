/* Known answers and refusals of the public functions. */
#include <string.h>

#include "check.h"

#define VECTOR(kind, values)                                                                       \
    nds_contiguous(values, kind, sizeof *values, 1, &(int64_t){sizeof values / sizeof *values})
#define HOLDS(values, ...)                                                                         \
    (memcmp(values, (int64_t[]){__VA_ARGS__}, sizeof (int64_t[]){__VA_ARGS__}) == 0)

static void coordinates(void) {
    int32_t flat[] = {22, 41, 37};
    int64_t block[6];
    nds_array indices = VECTOR(NDS_INT, flat),
              out = nds_contiguous(block, NDS_INT, 8, 2, (int64_t[]){2, 3});
    CHECK(nds_unravel_index(&indices, 2, (int64_t[]){7, 6}, false, &out, NULL) == NDS_OK);
    CHECK(HOLDS(block, 3, 6, 6, 4, 5, 1));
    nds_fault fault;
    CHECK(nds_unravel_index(&indices, 2, (int64_t[]){6, 6}, false, &out, &fault) ==
          NDS_OUT_OF_BOUNDS);
    CHECK(fault.position == 1);
    const int64_t too_large[] = {INT64_C(1) << 32, INT64_C(1) << 32};
    CHECK(nds_unravel_index(&indices, 2, too_large, false, &out, &fault) == NDS_BAD_ARGUMENT);
    CHECK(strstr(fault.message, "shape"));
}

static void masks_and_rows(void) {
    uint8_t flags[] = {0, 2, 255, 0, 1};
    int64_t values[] = {7, 5, 9, 1, 8}, kept[3], offsets[] = {0, 3, 3, 5}, found[4];
    nds_array mask = VECTOR(NDS_BOOL, flags), array = VECTOR(NDS_INT, values),
              out = VECTOR(NDS_INT, kept);
    nds_rows rows = {offsets, 3};
    nds_hits *hits;
    CHECK(nds_hits_find(&mask, INT64_MAX, &hits, NULL) == NDS_OK);
    CHECK(nds_boolean_mask(&array, (nds_axes){0, 1}, hits, &out, NULL) == NDS_OK);
    CHECK(HOLDS(kept, 5, 9, 8));
    CHECK(nds_boolean_mask(&array, (nds_axes){0, 1}, hits, &array, NULL) == NDS_BAD_ARGUMENT);
    CHECK(nds_ragged_kept_offsets(hits, rows, found, NULL) == NDS_OK);
    CHECK(HOLDS(found, 0, 2, 2, 3));
    nds_hits_free(hits);
    CHECK(nds_ragged_arg_extremum(&array, rows, NDS_MAXIMUM, &out, NULL, NULL) == NDS_OK);
    CHECK(HOLDS(kept, 2, -1, 1));
    nds_fault fault;
    offsets[2] = 2;
    CHECK(nds_ragged_count_nonzero(&array, rows, &out, &fault) == NDS_OUT_OF_BOUNDS);
    CHECK(fault.position == 2);
}

static void the_first_empty_row(void) {
    double table[] = {1, 2, 4}, halves[] = {0.5, 0.5}, totals[2];
    int64_t picks[] = {2, 0}, offsets[] = {0, 2, 2};
    nds_array array = VECTOR(NDS_FLOAT, table), indices = VECTOR(NDS_INT, picks),
              weights = VECTOR(NDS_FLOAT, halves), out = VECTOR(NDS_FLOAT, totals);
    nds_rows rows = {offsets, 2};
    int64_t firsts[] = {7, 7, 7};
    CHECK(nds_take_reduce(&array, &indices, rows, NULL, NDS_MAX, NULL, &out, &firsts[0], NULL) ==
          NDS_OK);
    CHECK(nds_take_reduce(&array, &indices, rows, NULL, NDS_SUM, NULL, &out, &firsts[1], NULL) ==
          NDS_OK);
    CHECK(nds_take_reduce(&array, &indices, rows, &weights, NDS_MEAN, NULL, &out, &firsts[2],
                          NULL) == NDS_OK);
    CHECK(HOLDS(firsts, 1, -1, -1));
}

/* `sum` adds up (position + 1) * item modulo 2**64, for an order whose digest docs/format.md
 * gives. */
static void check_long_order(int64_t n, uint64_t sum) {
    int32_t *order = malloc((size_t)n * sizeof *order);
    CHECK(order && nds_permutation(n, 42, order, sizeof *order, NULL) == NDS_OK);
    for (int64_t i = 0; i < n; i++) {
        sum -= (uint64_t)(i + 1) * (uint64_t)order[i];
    }
    free(order);
    CHECK(sum == 0);
}

static void seeded_orders(void) {
    int64_t order[10], rows[] = {0, 1, 2, 3, 4, 0, 1, 2, 3, 4, 0, 1, 2, 3, 4};
    CHECK(nds_permutation(10, 0, order, 8, NULL) == NDS_OK);
    CHECK(HOLDS(order, 7, 8, 0, 5, 4, 3, 9, 6, 2, 1));
    CHECK(nds_permutation(10, UINT64_MAX, order, 8, NULL) == NDS_OK);
    CHECK(HOLDS(order, 4, 3, 1, 2, 9, 7, 0, 8, 6, 5));
    CHECK(nds_permutation(NDS_MAX_LANE + 1, 0, order, 8, NULL) == NDS_BAD_ARGUMENT);
    nds_array array = nds_contiguous(rows, NDS_INT, 8, 2, (int64_t[]){3, 5});
    CHECK(nds_permuted(&array, 1, 42, &array, NULL) == NDS_OK);
    CHECK(HOLDS(rows, 1, 2, 4, 3, 0, 2, 0, 3, 4, 1, 1, 2, 3, 4, 0));
    check_long_order(1 << 20, UINT64_C(288203613465927527));
    check_long_order((1 << 20) + 1, UINT64_C(288253508629685005));
    check_long_order(3000000, UINT64_C(6748692097976072392));
}

/* Each call asks for eight threads, but the region is already filling the CPUs. */
static void inside_a_parallel_region(void) {
#ifdef _OPENMP
    nds_set_num_threads(8);
#pragma omp parallel num_threads(2)
    {
        CHECK(nds_get_num_threads() == 1);
        check_long_order(3000000, UINT64_C(6748692097976072392));
    }
#endif
}

int main(void) {
    on_every_tier(coordinates);
    on_every_tier(masks_and_rows);
    on_every_tier(the_first_empty_row);
    on_every_tier(seeded_orders);
    inside_a_parallel_region();
    return 0;
}
