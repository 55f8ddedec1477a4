/* The lowest key of each short row. Part of extremum_of_width.h. */
#define SLOTS (VEC_BYTES / WIDTH)

NDS_INLINE vec NAMED(load_keys)(const char *items, nds_ranking by) {
    KEY keys[SLOTS];
#if BITS < 64 || !TIER_PORTABLE
    ONE_VECTOR
#endif
    for (int i = 0; i < SLOTS; i++) {
        keys[i] = NAMED(key_at)(items, i, by);
    }
    return vec_load(keys);
}

/* Returns the first position of the window's lowest key. Unless `mask` is NULL, only the items that
 * it flags count. */
NDS_INLINE int64_t NAMED(lowest_of_window)(int64_t *key, const char *items, const char *mask,
                                           nds_ranking by, int window) {
    vec keys[WIDEST_WINDOW / SLOTS], highest = vec_repeat(KEY_MAX, WIDTH), low = highest;
#pragma GCC unroll 16
    for (int i = 0; i < window / SLOTS; i++) {
        keys[i] = NAMED(load_keys)(items + i * VEC_BYTES, by);
        vec own =
            mask ? vec_select(vec_load(mask + i * VEC_BYTES), keys[i], highest, WIDTH) : keys[i];
        low = i == 0 ? own : vec_min(low, own, WIDTH);
    }
    low = vec_lowest(low, WIDTH);
    /* A match beyond the row comes after one within it, so this pass needs no mask. */
#pragma GCC unroll 16
    for (int i = 0; i < window / SLOTS; i++) {
        keys[i] = vec_equal(keys[i], low, WIDTH);
    }
    *key = vec_first(low, WIDTH);
    return vec_first_flag(keys, window / SLOTS, WIDTH);
}

/* The same for a row of any length, in an array that has `left` items from the row's start on. The
 * windows are searched from the back, so that an earlier one wins a tie. */
NDS_INLINE int64_t NAMED(lowest_of_windows)(int64_t *best, const char *items, int64_t n,
                                            int64_t left, char *spare, nds_ranking by, int window) {
    int64_t done = nds_max(n - 1, 0) & -window, lowest;
    const char *tail =
        last_window(items + done * WIDTH, n - done, left - done, window, WIDTH, spare);
    int64_t position =
        done + NAMED(lowest_of_window)(&lowest, tail, mask_of((n - done) * WIDTH), by, window);
    while (done > 0) {
        done -= window;
        nds_prefetch_span(items + done * WIDTH, WINDOWS_AHEAD_BYTES, window * WIDTH);
        int64_t key, found = NAMED(lowest_of_window)(&key, items + done * WIDTH, NULL, by, window);
        position += (done + found - position) & -(int64_t)(key <= lowest);
        lowest = nds_min(key, lowest);
    }
    *best = lowest;
    return position;
}

NDS_INLINE void NAMED(search_rows)(int64_t *restrict keys, int64_t *restrict positions,
                                   const char *items, const int64_t *offsets, int64_t count,
                                   bool *any_left, nds_ranking by, int window) {
    /* A longer row is quicker as a lane. */
    enum { LONGEST_ROW = TIER_X86 ? 224 : WIDTH <= 2 ? 96 : WIDEST_WINDOW };
    window = window < SLOTS ? SLOTS : window;
    const int64_t last = offsets[count];
    char spare[WIDEST_WINDOW * WIDTH] = {0};
    for (int64_t row = 0, start = offsets[0], n; row < count;
         row++, start += n, items += n * WIDTH) {
        int64_t position;
        n = offsets[row + 1] - start;
        if (n <= window && start <= last - window) {
            nds_prefetch_span(items, WINDOWS_AHEAD_BYTES, window * WIDTH);
            position = NAMED(lowest_of_window)(keys + row, items, mask_of(n * WIDTH), by, window);
        } else if (n <= LONGEST_ROW) {
            position =
                NAMED(lowest_of_windows)(keys + row, items, n, last - start, spare, by, window);
        } else {
            position = -1;
            *any_left = true;
        }
        positions[row] = position | (-(int64_t)(n == 0) & INT64_MAX);
    }
}

NDS_INLINE void NAMED(lowest_of_short_rows)(int64_t *keys, int64_t *positions, const char *items,
                                            const int64_t *offsets, int64_t count, bool *any_left,
                                            nds_ranking by) {
    BY_WINDOW(offsets, count, NAMED(search_rows), keys, positions, items, offsets, count, any_left,
              by)
}

#undef SLOTS
