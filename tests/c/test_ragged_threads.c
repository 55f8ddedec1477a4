/* Repeats and the passes over offsets are right on any number of threads. ThreadSanitizer runs this
 * too. */
#include "check.h"
#include "ragged/internal.h"
#include "runtime/parallel.h"

enum { ROWS = 5000, HUGE_ROW = 20000, MOST_ITEMS = 8 * ROWS + HUGE_ROW };

static int64_t lengths[ROWS], numbers[ROWS], offsets[ROWS + 1], ids[MOST_ITEMS];

static nds_array vector(const int64_t *values, int64_t length) {
    return nds_contiguous(values, NDS_INT, 8, 1, &length);
}

/* Fills `offsets` and `ids` from `lengths`. */
static void check_repeat(void) {
    nds_array counts = vector(lengths, ROWS), source = vector(numbers, ROWS);
    CHECK(nds_offsets_of_lengths(&counts, offsets, NULL) == NDS_OK);
    nds_repeats *repeats;
    CHECK(nds_repeats_read(&counts, &repeats, NULL) == NDS_OK);
    nds_array out = vector(ids, nds_repeats_total(repeats));
    CHECK(nds_repeat(&source, (nds_axes){0, 1}, repeats, &out, NULL) == NDS_OK);
    nds_repeats_free(repeats);
    CHECK(offsets[0] == 0 && offsets[ROWS] == out.shape[0]);
    for (int64_t row = 0; row < ROWS; row++) {
        CHECK(offsets[row + 1] - offsets[row] == lengths[row]);
        for (int64_t item = offsets[row]; item < offsets[row + 1]; item++) {
            CHECK(ids[item] == row);
        }
    }
}

static void check_rows(void) {
    static int64_t found[ROWS + 1], firsts[ROWS], positions[MOST_ITEMS];
    nds_rows rows = {offsets, ROWS};
    nds_array given = vector(ids, offsets[ROWS]), out = vector(positions, offsets[ROWS]);
    CHECK(nds_offsets_of_row_ids(&given, ROWS, found, NULL) == NDS_OK);
    for (int64_t row = 0; row <= ROWS; row++) {
        CHECK(found[row] == offsets[row]);
    }
    nds_copy_spans(NULL, 0, (nds_spans){rows, NULL, 0}, 0, &out);
    for (int64_t item = 0; item < offsets[ROWS]; item++) {
        CHECK(positions[item] == ids[item]);
    }
    nds_slice_spans(offsets, rows, (nds_slice){0, 3, 1}, firsts, found);
    for (int64_t row = 0; row < ROWS; row++) {
        CHECK(firsts[row] == offsets[row] &&
              found[row + 1] - found[row] == nds_min(lengths[row], 3));
    }
}

int main(void) {
    const int teams[] = {1, 2, 7, 64};
    nds_set_grain(256);
    for (int64_t row = 0; row < ROWS; row++) {
        numbers[row] = row;
        lengths[row] = row / 1200 == 2 ? 0 : row * row % 9;
    }
    for (int run = 0; run < 8; run++) {
        nds_set_num_threads(teams[run % 4]);
        lengths[777] = run < 4 ? 5 : HUGE_ROW;
        check_repeat();
        check_rows();
    }
    return 0;
}
