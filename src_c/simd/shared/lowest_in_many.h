/* Searching many columns or short rows at once, each in one pass. Part of lowest_of_width.h. */

NDS_INLINE void NAMED(lowest_across)(int64_t *restrict keys, int64_t *restrict lines_found,
                                     const char *items, int64_t n, int64_t lines, int64_t line_step,
                                     nds_ranking by) {
#if BITS == 64
    KEY *lowest = keys, *found = lines_found;
#else
    KEY lowest[NDS_ACROSS_LENGTH], found[NDS_ACROSS_LENGTH];
#endif
    for (int64_t i = 0; i < n; i++) {
        lowest[i] = NAMED(key_at)(items, i, by);
        found[i] = 0;
    }
    int64_t ahead = line_step * nds_max(LINES_AHEAD, BYTES_AHEAD / (n * (BITS / 8)));
    for (KEY line = 1; line < lines; line++) {
        items += line_step;
        nds_prefetch_span(items, ahead, nds_min(n * (BITS / 8), 512));
        for (int64_t i = 0; i < n; i++) {
            KEY key = NAMED(key_at)(items, i, by), old = lowest[i];
            /* Lines only count up, so a maximum records the last improvement without a branch. */
            KEY candidate = ALL_IF(key < old) & line;
            found[i] = candidate > found[i] ? candidate : found[i];
            lowest[i] = key < old ? key : old;
        }
    }
    for (int64_t i = 0; BITS < 64 && i < n; i++) {
        keys[i] = lowest[i];
        lines_found[i] = found[i];
    }
}

/* Reads a whole window whatever the row's length, so that no branch depends on that length. */
NDS_INLINE void NAMED(lowest_of_short_rows)(int64_t *restrict lowest_keys,
                                            int64_t *restrict positions, const char *items,
                                            const int64_t *offsets, int64_t count, nds_ranking by) {
    for (int64_t row = 0; row < count; row++) {
        int64_t n = offsets[row + 1] - offsets[row];
        if (n > WINDOW || offsets[row] + WINDOW > offsets[count]) {
            positions[row] = -1;
            continue;
        }
        const char *window = items + (offsets[row] - offsets[0]) * (BITS / 8);
        KEY keys[WINDOW], lowest = KEY_MAX, found = WINDOW;
#pragma GCC unroll 4
        for (KEY i = 0; i < WINDOW; i++) {
            KEY beyond = ALL_IF(i >= (KEY)n);
            keys[i] = (KEY)((NAMED(key_at)(window, i, by) & ~beyond) | (KEY_MAX & beyond));
            lowest = keys[i] < lowest ? keys[i] : lowest;
        }
#pragma GCC unroll 4
        for (KEY i = 0; i < WINDOW; i++) {
            KEY candidate = (KEY)(i | (ALL_IF(keys[i] != lowest) & WINDOW));
            found = candidate < found ? candidate : found;
        }
        lowest_keys[row] = lowest;
        positions[row] = found | (-(int64_t)(n == 0) & INT64_MAX);
    }
}
