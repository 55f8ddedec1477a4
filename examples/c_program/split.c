/* Shuffles ten samples as Python's permutation(samples, seed=42) does, and finds the best one. */
#include <inttypes.h>
#include <stdio.h>

#include <ndsift.h>

enum { SAMPLES = 10, FEATURES = 2 };

int main(void) {
    float samples[SAMPLES][FEATURES];
    for (int i = 0; i < SAMPLES; i++) {
        samples[i][0] = (float)i;
        samples[i][1] = (float)(i * (SAMPLES - i));
    }
    const int64_t shape[] = {SAMPLES, FEATURES};
    nds_array table = nds_contiguous(samples, NDS_FLOAT, sizeof(float), 2, shape);
    int64_t best[FEATURES];
    nds_array found = nds_contiguous(best, NDS_INT, sizeof *best, 1, shape + 1);

    const nds_axes rows = {0, 1};
    nds_fault fault;
    nds_status status = nds_shuffle(&table, rows, 42, &table, &fault);
    if (status == NDS_OK) {
        status = nds_arg_extremum(&table, 1 << 0, NDS_MAXIMUM, &found, NULL, &fault);
    }
    if (status != NDS_OK) {
        fprintf(stderr, "%s\n", status == NDS_NO_MEMORY ? nds_status_text(status) : fault.message);
        return 1;
    }
    printf("order:");
    for (int i = 0; i < SAMPLES; i++) {
        printf(" %g", samples[i][0]);
    }
    printf("\nthe highest score is now in row %" PRId64 "\n", best[1]);
    return 0;
}
