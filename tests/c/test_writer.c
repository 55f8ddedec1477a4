/* Each way of sharing out an indexed write, against plain loops, on teams of several sizes. */
#include <string.h>

#include "check.h"
#include "combine/add_along.h"
#include "runtime/parallel.h"

enum { WRITES = 1 << 17, MOST_CELLS = 1 << 18 };

static int32_t keys[WRITES];
static float values[WRITES], actual[MOST_CELLS], expected[MOST_CELLS];
static double totals[MOST_CELLS];
static int64_t found[MOST_CELLS], best[MOST_CELLS];

static bool same(const void *a, const void *b, int64_t count, size_t width) {
    return memcmp(a, b, (size_t)count * width) == 0;
}

static void check_writes(int64_t lanes, int64_t bound) {
    const int64_t length = WRITES / lanes, cells = lanes * bound;
    nds_array places = nds_contiguous(keys, NDS_INT, 4, 3, (int64_t[]){lanes, length, 1});
    nds_array items = nds_contiguous(values, NDS_FLOAT, 4, 3, (int64_t[]){lanes, length, 1});
    nds_array out = nds_contiguous(actual, NDS_FLOAT, 4, 3, (int64_t[]){lanes, bound, 1});
    const float zero = 0;

    memset(expected, 0, sizeof expected);
    for (int64_t i = 0; i < WRITES; i++) {
        expected[i / length * bound + keys[i]] = values[i];
    }
    CHECK(nds_scatter(&places, &items, 1, &zero, &out, NULL) == NDS_OK);
    CHECK(same(actual, expected, cells, sizeof *actual));
    memset(actual, 0, sizeof actual);
    CHECK(nds_put_along(&out, 2, &places, &items, NULL) == NDS_OK);
    CHECK(same(actual, expected, cells, sizeof *actual));

    memset(expected, 0, sizeof expected);
    memset(totals, 0, sizeof totals);
    for (int64_t i = 0; i < WRITES; i++) {
        expected[i / length * bound + keys[i]] += values[i];
        totals[i / length * bound + keys[i]] += values[i];
    }
    CHECK(nds_add_along(&items, 2, &places, false, &out, NULL) == NDS_OK);
    CHECK(same(actual, expected, cells, sizeof *actual));

    /* The values have 24 bits, so their sums are exact as doubles. */
    for (int64_t cell = 0; cell < cells; cell++) {
        expected[cell] = (float)totals[cell];
    }
    CHECK(nds_scatter_reduce(&places, &items, 1, NDS_SUM, &zero, &out, NULL) == NDS_OK);
    CHECK(same(actual, expected, cells, sizeof *actual));
    memset(actual, 0, sizeof actual);
    CHECK(nds_put_along_reduce(&out, 2, &places, &items, NDS_SUM, NULL) == NDS_OK);
    CHECK(same(actual, expected, cells, sizeof *actual));

    int32_t good = keys[WRITES - 5];
    nds_fault fault;
    keys[WRITES - 5] = (int32_t)bound;
    CHECK(nds_put_along_reduce(&out, 2, &places, &items, NDS_MAX, &fault) == NDS_OUT_OF_BOUNDS);
    CHECK(fault.position == WRITES - 5 && same(actual, expected, cells, sizeof *actual));
    keys[WRITES - 5] = good;
}

static void check_groups(int64_t bound) {
    const int64_t none = -1, ignore = 0;
    nds_array labels = nds_contiguous(keys, NDS_INT, 4, 1, (int64_t[]){WRITES});
    nds_array items = nds_contiguous(values, NDS_FLOAT, 4, 1, (int64_t[]){WRITES});
    nds_array out = nds_contiguous(found, NDS_INT, 8, 1, &bound);

    memset(best, 0, sizeof best);
    for (int64_t i = 0; i < WRITES; i++) {
        best[keys[i]]++;
    }
    CHECK(nds_bincount(&labels, NULL, 0, &out, NULL) == NDS_OK);
    CHECK(same(found, best, bound, sizeof *found));

    memset(best, -1, sizeof best);
    for (int64_t i = 0; i < WRITES; i++) {
        if (keys[i] != ignore && (best[keys[i]] < 0 || values[i] > values[best[keys[i]]])) {
            best[keys[i]] = i;
        }
    }
    int64_t first_empty;
    CHECK(nds_group_reduce(&items, &labels, 1, &ignore, NDS_ARGMAX, &none, &out, &first_empty,
                           NULL) == NDS_OK);
    CHECK(first_empty == 0 && same(found, best, bound, sizeof *found));
}

/* The keys serve as weights too, and the sums are exact. */
static void check_several_results(int64_t bound) {
    static int64_t counts[MOST_CELLS];
    static double sums[MOST_CELLS];
    nds_array labels = nds_contiguous(keys, NDS_INT, 4, 1, (int64_t[]){WRITES});
    nds_array items = nds_contiguous(values, NDS_FLOAT, 4, 1, (int64_t[]){WRITES});
    nds_array outs[] = {nds_contiguous(sums, NDS_FLOAT, 8, 1, &bound),
                        nds_contiguous(counts, NDS_INT, 8, 1, &bound),
                        nds_contiguous(actual, NDS_FLOAT, 4, 1, &bound)};
    nds_group_result results[] = {
        {NDS_SUM, NULL, outs}, {NDS_COUNT, NULL, outs + 1}, {NDS_LAST, NULL, outs + 2}};
    nds_group_inputs inputs = {
        .keys = &labels, .key_count = 1, .values = &items, .weights = &labels};
    CHECK(nds_group_reduce_many(&inputs, results, 3, NULL, NULL) == NDS_OK);

    memset(totals, 0, sizeof totals);
    memset(best, 0, sizeof best);
    memset(expected, 0, sizeof expected);
    for (int64_t i = 0; i < WRITES; i++) {
        totals[keys[i]] += (double)values[i] * keys[i];
        best[keys[i]]++;
        expected[keys[i]] = values[i];
    }
    CHECK(same(sums, totals, bound, sizeof *sums) && same(counts, best, bound, sizeof *counts));
    CHECK(same(actual, expected, bound, sizeof *actual));
}

typedef enum { RANDOM, SKEWED, SORTED } spread;

static int32_t key_for(uint64_t bits, uint64_t i, uint64_t bound, spread how) {
    uint64_t even = (bits >> 24) % bound;
    return (int32_t)(how == SORTED   ? i * bound / WRITES
                     : how == SKEWED ? even >> (bits >> 60)
                                     : even);
}

int main(void) {
    static const int64_t shapes[][3] = {
        {1, 50, RANDOM},     {1, 40000, RANDOM}, {1, MOST_CELLS, RANDOM}, {1, 40000, SKEWED},
        {1, 100000, SKEWED}, {1, 40000, SORTED}, {2, 9000, RANDOM},       {512, 70, RANDOM}};
    static const int teams[] = {1, 2, 7, 64};
    nds_set_grain(4000);
    for (size_t at = 0; at < sizeof shapes / sizeof *shapes; at++) {
        for (uint64_t i = 0; i < WRITES; i++) {
            uint64_t bits = hash_bytes(at, &i, sizeof i);
            keys[i] = key_for(bits, i, (uint64_t)shapes[at][1], (spread)shapes[at][2]);
            values[i] = (float)(bits & 0xFFFFFF) / 4096;
        }
        for (size_t team = 0; team < sizeof teams / sizeof *teams; team++) {
            nds_set_num_threads(teams[team]);
            check_writes(shapes[at][0], shapes[at][1]);
            check_groups(shapes[at][1]);
            check_several_results(shapes[at][1]);
        }
    }
    return 0;
}
