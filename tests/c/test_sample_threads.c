/* Samples are the same on any number of threads. ThreadSanitizer runs this too. */
#include <string.h>

#include "check.h"
#include "runtime/parallel.h"
#include "sample/lanes.h"

enum { SIZE = 20000, WEIGHTS = 30000, ROWS = 150 };

static const int THREADS[] = {2, 7, 64};

static void check_choice(int64_t n, int64_t size, bool replace, const nds_array *weights) {
    static int64_t alone[SIZE], shared[SIZE];
    nds_set_num_threads(1);
    CHECK(nds_choice(n, size, replace, weights, 42, alone, NULL) == NDS_OK);
    for (int team = 0; team < 3; team++) {
        nds_set_num_threads(THREADS[team]);
        memset(shared, 0, sizeof shared);
        CHECK(nds_choice(n, size, replace, weights, 42, shared, NULL) == NDS_OK);
        CHECK(memcmp(alone, shared, (size_t)size * sizeof *alone) == 0);
    }
}

/* One row has most of the items, and the others have 0 to 99. */
static void check_rows(int64_t k, bool replace, const nds_array *weights) {
    static int64_t offsets[ROWS + 1], samples[ROWS + 1], alone[SIZE], shared[SIZE];
    for (int64_t row = 0; row < ROWS; row++) {
        offsets[row + 1] =
            row == ROWS - 1 ? WEIGHTS : offsets[row] + (row == 70 ? 20000 : row % 100);
        samples[row + 1] = samples[row] + nds_min(k, (offsets[row + 1] - offsets[row]) / 2);
    }
    nds_rows rows = {offsets, ROWS}, drawn = {samples, ROWS};
    for (int team = -1; team < 3; team++) {
        nds_set_num_threads(team < 0 ? 1 : THREADS[team]);
        int64_t *out = memset(team < 0 ? alone : shared, 0, sizeof shared);
        CHECK(nds_ragged_choice(rows, drawn, replace, weights, 42, out, NULL) == NDS_OK);
        CHECK(memcmp(alone, out, sizeof alone) == 0);
    }
}

int main(void) {
    nds_set_grain(256);
    const int64_t populations[] = {SIZE,      SIZE + 1,   4 * SIZE, 16 * SIZE,
                                   17 * SIZE, 1000000000, INT64_MAX};
    for (size_t i = 0; i < sizeof populations / sizeof *populations; i++) {
        check_choice(populations[i], SIZE, false, NULL);
        check_choice(populations[i], 37, false, NULL);
    }

    /* Long runs of zeros and of light weights put many items under one entry of the guide. */
    static float values[WEIGHTS];
    for (int i = 0; i < WEIGHTS; i++) {
        values[i] = i / 3000 % 3 == 1 ? 0.0f : i % 997 == 0 ? 5000.0f : (float)(i % 7);
    }
    nds_array weights = nds_contiguous(values, NDS_FLOAT, 4, 1, &(int64_t){WEIGHTS});
    check_choice(WEIGHTS, SIZE, true, &weights);
    check_choice(WEIGHTS, 100, true, &weights);
    check_choice(WEIGHTS, 5000, false, &weights);

    for (int i = 0; i < WEIGHTS; i++) {
        values[i] = (float)(i % 7);
    }
    for (int replace = 0; replace < 2; replace++) {
        for (int64_t k = 3; k <= 3000; k *= 1000) {
            check_rows(k, replace, NULL);
            check_rows(k, replace, &weights);
        }
    }
    return 0;
}
