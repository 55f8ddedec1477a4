/* nds_unique_find() beside a plain sort, on any number of threads. ThreadSanitizer runs this too.
 */
#include <stdlib.h>
#include <string.h>

#include "check.h"
#include "runtime/parallel.h"

enum { N = 6000, MOST_COLUMNS = 40, PATTERNS = 8 };
enum { ALL_RESULTS = NDS_UNIQUE_INDEX | NDS_UNIQUE_INVERSE | NDS_UNIQUE_COUNTS };

static int64_t items[N * MOST_COLUMNS], columns;

typedef struct {
    int64_t count, index[N], inverse[N], counts[N], values[N * MOST_COLUMNS];
} results;

static int64_t item_of(int pattern, int64_t row, int64_t column) {
    uint64_t noise = hash_bytes((uint64_t)column, &row, sizeof row);
    switch (pattern) {
    case 0: return (int64_t)noise;
    case 1: return (int64_t)(noise % 5 << 61);
    case 2: return (int64_t)(noise % 900 << 32);
    case 3: return row / 3;
    case 4: return noise % 2 ? 77 : (int64_t)noise >> (noise >> 8) % 64;
    case 5: return noise % 3 == 0 ? INT64_MAX : noise % 3 == 1 ? INT64_MIN : -row;
    case 6: return (int64_t)hash_bytes((uint64_t)(row % 50), &column, sizeof column);
    default: return column + 1 < columns ? row % 2 * INT64_MAX : (int64_t)(noise % 1000);
    }
}

static int compare_rows(int64_t a, int64_t b) {
    for (int64_t column = 0; column < columns; column++) {
        int64_t x = items[a * columns + column], y = items[b * columns + column];
        if (x != y) {
            return x < y ? -1 : 1;
        }
    }
    return 0;
}

static int compare_stably(const void *a, const void *b) {
    int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    int order = compare_rows(x, y);
    return order ? order : (x > y) - (x < y);
}

static void find_by_sorting(bool sorted, results *out) {
    static int64_t order[N], first_of[N];
    for (int64_t i = 0; i < N; i++) {
        order[i] = i;
    }
    qsort(order, N, sizeof *order, compare_stably);
    for (int64_t i = 0; i < N; i++) {
        bool repeats = i > 0 && compare_rows(order[i - 1], order[i]) == 0;
        first_of[order[i]] = repeats ? first_of[order[i - 1]] : order[i];
    }
    memset(out, 0, sizeof *out);
    for (int64_t i = 0; i < N; i++) {
        int64_t row = sorted ? order[i] : i;
        if (first_of[row] == row) {
            memcpy(out->values + out->count * columns, items + row * columns, (size_t)columns * 8);
            out->index[out->count] = row;
            out->inverse[row] = out->count++;
        }
        out->counts[out->inverse[row] = out->inverse[first_of[row]]]++;
    }
}

static void find(unsigned options, results *out) {
    nds_array array =
        nds_contiguous(items, NDS_INT, 8, columns > 1 ? 2 : 1, (int64_t[]){N, columns});
    nds_unique *found;
    memset(out, 0, sizeof *out);
    CHECK(nds_unique_find(&array, options, &found, NULL) == NDS_OK);
    out->count = nds_unique_count(found);
    CHECK(nds_unique_write(found, out->values, out->index, out->inverse, out->counts, NULL) ==
          NDS_OK);
    nds_unique_free(found);
}

static void check_pattern(int pattern, bool sorted) {
    static const int threads[] = {1, 2, 7, 64};
    static results expected, actual;
    for (int64_t i = 0; i < N * columns; i++) {
        items[i] = item_of(pattern, i / columns, i % columns);
    }
    find_by_sorting(sorted, &expected);
    for (int team = 0; team < 4; team++) {
        nds_set_num_threads(threads[team]);
        nds_set_grain(team % 2 ? 1024 : 8192);
        find(ALL_RESULTS | (sorted ? 0 : NDS_UNIQUE_UNSORTED), &actual);
        CHECK(memcmp(&actual, &expected, sizeof actual) == 0);
    }
}

static void check_refusals(void) {
    nds_array array = nds_contiguous(items, NDS_INT, 8, 1, &(int64_t){N});
    nds_unique *found;
    CHECK(nds_unique_find(&array, 1 << 20, &found, NULL) == NDS_BAD_ARGUMENT && !found);
    CHECK(nds_unique_find(&array, NDS_UNIQUE_INDEX, &found, NULL) == NDS_OK);
    CHECK(nds_unique_write(found, NULL, NULL, items, NULL, NULL) == NDS_BAD_ARGUMENT);
    nds_unique_free(found);
    array.kind = NDS_COMPLEX;
    CHECK(nds_unique_find(&array, 0, &found, NULL) == NDS_BAD_ARGUMENT);
}

int main(void) {
    const int64_t widths[] = {1, 3, MOST_COLUMNS};
    for (int width = 0; width < 3; width++) {
        columns = widths[width];
        for (int pattern = 0; pattern < PATTERNS; pattern++) {
            check_pattern(pattern, true);
            if (columns == 1 || pattern % 3 == 0) {
                check_pattern(pattern, false);
            }
        }
    }
    check_refusals();
    return 0;
}
