/* Searching complex numbers, by their real parts and then their imaginary parts. `by` ranks one
 * part. Part of extremum_of_width.h. */
#if BITS == 32
#define PART float
#else
#define PART double
#endif

/* The part is negated in the search for a maximum. */
NDS_INLINE PART NAMED(part_at)(const char *items, int64_t i, nds_ranking by) {
    KEY bits = (KEY)NAMED(nds_load)(items + i * WIDTH) ^ ((KEY)by.flip & ~KEY_MAX);
    PART part;
    memcpy(&part, &bits, sizeof part);
    return part;
}

NDS_INLINE void NAMED(lowest_complex)(int64_t *restrict real_keys, int64_t *restrict imaginary_keys,
                                      int64_t *restrict lines_found, const char *items, int64_t n,
                                      int64_t lines, int64_t line_step, bool skips,
                                      nds_ranking by) {
    PART reals[NDS_COMPLEX_LENGTH], imaginaries[NDS_COMPLEX_LENGTH];
    KEY found[NDS_COMPLEX_LENGTH];
    for (int64_t i = 0; i < n; i++) {
        reals[i] = NAMED(part_at)(items, 2 * i, by);
        imaginaries[i] = NAMED(part_at)(items, 2 * i + 1, by);
        found[i] = 0;
    }
    for (KEY line = 1; line < lines; line++) {
        items += line_step;
        for (int64_t i = 0; i < n; i++) {
            PART x = NAMED(part_at)(items, 2 * i, by), y = NAMED(part_at)(items, 2 * i + 1, by);
            PART old_x = reals[i], old_y = imaginaries[i];
            KEY old_line = found[i];
            bool before = (x < old_x) | ((x == old_x) & (y < old_y));
            bool is_nan = isunordered(x, y), was_nan = isunordered(old_x, old_y);
            bool better = skips ? (!is_nan) & (before | was_nan) : (!was_nan) & (before | is_nan);
            reals[i] = better ? x : old_x;
            imaginaries[i] = better ? y : old_y;
            found[i] = better ? line : old_line;
        }
    }
    by.flip = 0;
    for (int64_t i = 0; i < n; i++) {
        KEY real = NAMED(key_at)((const char *)reals, i, by), nan = (KEY)by.nan_key;
        KEY imaginary = NAMED(key_at)((const char *)imaginaries, i, by);
        KEY either = ALL_IF(real == nan) | ALL_IF(imaginary == nan);
        real_keys[i] = (real & ~either) | (nan & either);
        imaginary_keys[i] = imaginary & ~either;
        lines_found[i] = found[i];
    }
}

#undef PART
