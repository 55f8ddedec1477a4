/* The least that any kernel must do: read its inputs once and fill its output, on all threads. */
#include <stdint.h>
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { LINE = 64, LINE_WORDS = 8, WORDS_AHEAD = 256, STREAMS = 4 };

/* One core reads several streams at once faster than it reads one. */
static uint64_t read_lines(const uint64_t *words, int64_t lines, int streams) {
    int64_t each = lines / streams * LINE_WORDS;
    uint64_t seen[STREAMS] = {0};
    for (int64_t i = 0; i < each; i += LINE_WORDS) {
        for (int stream = 0; stream < streams; stream++) {
            __builtin_prefetch(words + stream * each + i + WORDS_AHEAD);
            seen[stream] |= words[stream * each + i];
        }
    }
    for (int64_t i = streams * each; i < lines * LINE_WORDS; i += LINE_WORDS) {
        seen[0] |= words[i];
    }
    return seen[0] | seen[1] | seen[2] | seen[3];
}

static void fill_lines(char *out, int64_t lines, int past_cache) {
#ifdef __SSE2__
    if (past_cache) {
        for (int64_t i = 0; i < lines * LINE; i += 16) {
            _mm_stream_si128((__m128i *)(out + i), _mm_set1_epi8(1));
        }
        return;
    }
#endif
    memset(out, 1, (size_t)(lines * LINE));
}

/* Reads and writes alternate `slices` times. `out` starts on a cache line. */
uint64_t floor_pass(int count, const uint64_t *const *inputs, const int64_t *input_bytes, char *out,
                    int64_t out_bytes, int64_t slices, int many_streams, int past_cache) {
    uint64_t seen = 0;
#pragma omp parallel for schedule(dynamic, slices / 64 + 1) reduction(| : seen)
    for (int64_t slice = 0; slice < slices; slice++) {
        for (int k = 0; k < count; k++) {
            int64_t all = input_bytes[k] / LINE, first = all * slice / slices;
            int64_t lines = all * (slice + 1) / slices - first;
            const uint64_t *words = inputs[k] + first * LINE_WORDS;
            seen |= many_streams ? read_lines(words, lines, STREAMS) : read_lines(words, lines, 1);
        }
        int64_t all = out_bytes / LINE, first = all * slice / slices;
        fill_lines(out + first * LINE, all * (slice + 1) / slices - first, past_cache);
    }
    return seen;
}
