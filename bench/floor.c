/* The least that any kernel must do: read its inputs once and fill its output, on all threads. */
#include <stdint.h>
#include <string.h>

enum { SLICE = 4096 };

static uint64_t read_words(const uint64_t *words, int64_t n) {
    uint64_t seen = 0;
#pragma GCC unroll 4
    for (int64_t i = 0; i < n; i++) {
        seen |= words[i];
    }
    return seen;
}

/* With `mixed`, reads and writes alternate in small slices; otherwise each takes long stretches. */
uint64_t floor_pass(int count, const uint64_t *const *inputs, const int64_t *input_bytes, char *out,
                    int64_t out_bytes, int mixed) {
    int64_t largest = out_bytes;
    for (int k = 0; k < count; k++) {
        largest = input_bytes[k] > largest ? input_bytes[k] : largest;
    }
    int64_t slices = mixed ? largest / SLICE + 1 : 256;
    uint64_t seen = 0;
#pragma omp parallel for schedule(static) reduction(| : seen)
    for (int64_t slice = 0; slice < slices; slice++) {
        for (int k = 0; k < count; k++) {
            int64_t words = input_bytes[k] / 8, first = words * slice / slices;
            seen |= read_words(inputs[k] + first, words * (slice + 1) / slices - first);
        }
        int64_t first = out_bytes * slice / slices;
        memset(out + first, 1, (size_t)(out_bytes * (slice + 1) / slices - first));
    }
    return seen;
}
