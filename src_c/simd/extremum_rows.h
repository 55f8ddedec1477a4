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

#if TIER_X86 && BITS >= 32
/* Compares floats as numbers, which takes half the operations that their keys do. Returns the first
 * position of the lowest of `n`, once they are XORed with `flip`, and writes its bits. If any is a
 * NaN, the answer is wrong and `nans` becomes nonzero. */
NDS_INLINE int64_t NAMED(lowest_float_of_window)(int64_t *lowest, uint32_t *nans, const char *items,
                                                 int64_t n, int window, int64_t flip,
                                                 int64_t infinity) {
#if TIER_AVX512
    if (window * WIDTH >= 64) {
        return lowest_of_wide_window(lowest, nans, items, n, window, flip, infinity, WIDTH);
    }
#endif
    const char *mask = mask_of(n * WIDTH);
    const vec flips = vec_repeat(flip, WIDTH), padding = vec_repeat(infinity, WIDTH);
    vec own[WIDEST_WINDOW / SLOTS], low = padding, unordered = vec_zero();
#pragma GCC unroll 16
    for (int i = 0; i < window / SLOTS; i++) {
        own[i] = vec_select(vec_load(mask + i * VEC_BYTES),
                            vec_xor(vec_load(items + i * VEC_BYTES), flips), padding, WIDTH);
        low = i == 0 ? own[0] : vec_min_floats(low, own[i], WIDTH);
        if (i % 2 == 1 || window == SLOTS) {
            unordered = vec_or(unordered, vec_either_nan(own[i], own[i & ~1], WIDTH));
        }
    }
    *nans |= vec_flag_bits(unordered, WIDTH);
    low = lowest_slot(low, true, WIDTH);
#pragma GCC unroll 16
    for (int i = 0; i < window / SLOTS; i++) {
        own[i] = vec_equal_floats(own[i], low, WIDTH);
    }
    *lowest = vec_first(low, WIDTH);
    return vec_first_flag(own, window / SLOTS, WIDTH);
}
#endif

/* Returns the first position of the lowest key among the window's first `n` items. Unless `nans` is
 * NULL, the items are floats, and the caller will search again if it becomes nonzero. */
NDS_INLINE int64_t NAMED(lowest_of_window)(int64_t *key, const char *items, int64_t n,
                                           uint32_t *nans, nds_ranking by, int window) {
#if TIER_X86 && BITS >= 32
    if (nans) {
        int64_t bits, position = NAMED(lowest_float_of_window)(
                          &bits, nans, items, n, window, by.flip & ~(int64_t)KEY_MAX, by.infinity);
        by.flip = 0, by.infinity = KEY_MAX; /* it is flipped already, and is no NaN */
        *key = NAMED(nds_key_of)((KEY)bits, by);
        return position;
    }
#else
    (void)nans;
#endif
    const char *mask = mask_of(n * WIDTH);
    vec keys[WIDEST_WINDOW / SLOTS], highest = vec_repeat(KEY_MAX, WIDTH), low = highest;
#pragma GCC unroll 16
    for (int i = 0; i < window / SLOTS; i++) {
        keys[i] = NAMED(load_keys)(items + i * VEC_BYTES, by);
        vec own = vec_select(vec_load(mask + i * VEC_BYTES), keys[i], highest, WIDTH);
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

/* The same for a row of any length, in an array that has `left` items from the row's start on. */
NDS_INLINE int64_t NAMED(lowest_of_windows)(int64_t *best, const char *items, int64_t n,
                                            int64_t left, uint32_t *nans, nds_ranking by,
                                            int window) {
    int64_t done = 0, lowest = INT64_MAX, position = 0, key, found;
    for (; n - done > window; done += window) {
        nds_prefetch_span(items + done * WIDTH, WINDOWS_AHEAD_BYTES, window * WIDTH);
        found = NAMED(lowest_of_window)(&key, items + done * WIDTH, window, nans, by, window);
        position += (done + found - position) & -(int64_t)(key < lowest);
        lowest = nds_min(key, lowest);
    }
    char spare[WIDEST_WINDOW * WIDTH];
    if (NDS_UNLIKELY(left - done < window)) {
        memset(spare, 0, sizeof spare);
    }
    const char *tail =
        last_window(items + done * WIDTH, n - done, left - done, window, WIDTH, spare);
    found = NAMED(lowest_of_window)(&key, tail, n - done, nans, by, window);
    *best = nds_min(key, lowest);
    return position + ((done + found - position) & -(int64_t)(key < lowest));
}

/* Searches rows [row, end). Items may be read up to the offset `last`. */
NDS_INLINE void NAMED(search_some_rows)(int64_t *restrict keys, int64_t *restrict positions,
                                        const char *items, const int64_t *offsets, int64_t row,
                                        int64_t end, int64_t last, bool *any_left, uint32_t *nans,
                                        nds_ranking by, int window) {
    /* A longer row is quicker as a lane. */
    enum { LONGEST_ROW = TIER_X86 ? 224 : WIDTH <= 2 ? 96 : WIDEST_WINDOW };
    /* The rows before this one can be read as a whole window. */
    int64_t readable_end = end;
    while (readable_end > row && offsets[readable_end - 1] > last - window) {
        readable_end--;
    }
    for (items += (offsets[row] - offsets[0]) * WIDTH; row < end; row++) {
        int64_t n;
        /* The usual rows have a loop of their own, so that all it needs stays in registers. */
        for (; row < readable_end && (n = offsets[row + 1] - offsets[row]) <= window; row++) {
            nds_prefetch_span(items, WINDOWS_AHEAD_BYTES, window * WIDTH);
            int64_t position = NAMED(lowest_of_window)(keys + row, items, n, nans, by, window);
            positions[row] = position | (-(int64_t)(n == 0) & INT64_MAX);
            items += n * WIDTH;
        }
        if (row == end) {
            break;
        }
        n = offsets[row + 1] - offsets[row];
        *any_left |= n > LONGEST_ROW;
        positions[row] = n > LONGEST_ROW ? -1
                         : n == 0 ? (keys[row] = INT64_MAX)
                                  : NAMED(lowest_of_windows)(keys + row, items, n,
                                                             last - offsets[row], nans, by, window);
        items += n * WIDTH;
    }
}

NDS_INLINE void NAMED(search_rows)(int64_t *keys, int64_t *positions, const char *items,
                                   const int64_t *offsets, int64_t count, bool *any_left,
                                   nds_ranking by, int window) {
    window = window < SLOTS ? SLOTS : window;
    int64_t row = 0;
#if TIER_X86 && BITS >= 32
    /* After one NaN there are often more, so keys serve from the group of rows that holds it. */
    enum { GROUP = 32 };
    if (by.kind == NDS_KEY_FLOAT) {
        nds_float_mode mode = nds_default_float_mode();
        for (uint32_t nans = 0; row < count; row = nds_min(row + GROUP, count)) {
            NAMED(search_some_rows)(keys, positions, items, offsets, row,
                                    nds_min(row + GROUP, count), offsets[count], any_left, &nans,
                                    by, window);
            if (nans) {
                break;
            }
        }
        nds_restore_float_mode(mode);
    }
#endif
    NAMED(search_some_rows)(keys, positions, items, offsets, row, count, offsets[count], any_left,
                            NULL, by, window);
}

NDS_INLINE void NAMED(lowest_of_short_rows)(int64_t *keys, int64_t *positions, const char *items,
                                            const int64_t *offsets, int64_t count, bool *any_left,
                                            nds_ranking by) {
    BY_WINDOW(offsets, count, NAMED(search_rows), keys, positions, items, offsets, count, any_left,
              by)
}

#undef SLOTS
