/* The comparisons of keys that compilers do not vectorise well on x86. Part of order_of_width.h.
 *
 * pad() copies n values, and fills up to `size` with the highest key. `size` is n rounded up to a
 *     multiple of PADDED_TO, and is PADDED_TO if n is 0.
 * rank() pads the keys, and writes each one's place in their stable order. A key's place is its
 *     position, less one for each earlier key that is higher, plus one for each later key that is
 *     lower.
 * group_minima() finds the lowest key of each group. Counted from the end, consecutive keys go to
 *     consecutive groups, and a last incomplete round is left out. n is at least `groups`.
 * keys_up_to() sets a bit for each of NDS_FILTERED_KEYS keys that does not exceed the limit. */
#if TIER_X86

#define SLOTS (VEC_BYTES / WIDTH)

NDS_INLINE void NAMED(pad)(KEY *padded, const KEY *values, int64_t n, int size) {
    for (int first = 0; first < size - PADDED_TO; first += SLOTS) {
        vec_store(padded + first, vec_load(values + first));
    }
    for (int first = size - PADDED_TO; first < size; first += SLOTS) {
        vec present = vec_greater(vec_repeat(n - first, WIDTH), vec_slot_numbers(WIDTH), WIDTH);
        vec some = vec_load_where(present, values + first);
        vec_store(padded + first, vec_select(present, some, vec_repeat(KEY_MAX, WIDTH), WIDTH));
    }
}

/* For each key of `own`, minus the number of SLOTS `others` that lie above it, or else `below`. */
NDS_INLINE vec NAMED(count_beyond)(vec own, const KEY *others, bool below) {
    vec total = vec_zero();
    for (int i = 0; i < SLOTS; i++) {
        vec other = vec_repeat(others[i], WIDTH);
        total = vec_add(
            total, below ? vec_greater(own, other, WIDTH) : vec_greater(other, own, WIDTH), WIDTH);
    }
    return total;
}

NDS_INLINE void NAMED(rank)(KEY *ranks, KEY *padded, const KEY *keys, int64_t n, int size) {
    NAMED(pad)(padded, keys, n, size);
    /* The address is hidden from the compiler, which would otherwise broadcast each key from a
     * register. That costs more than a broadcast from memory. */
    const KEY *volatile hidden = padded;
    const KEY *stored = hidden;
    const vec numbers = vec_slot_numbers(WIDTH);
    for (int first = 0; first < size; first += SLOTS) {
        vec own = vec_load(stored + first),
            rank = vec_add(vec_repeat(first, WIDTH), numbers, WIDTH);
        for (int other = 0; other < first; other += SLOTS) {
            rank = vec_add(rank, NAMED(count_beyond)(own, stored + other, false), WIDTH);
        }
        for (int i = 0; i < SLOTS; i++) {
            vec other = vec_repeat(stored[first + i], WIDTH);
            vec earlier = vec_greater(numbers, vec_repeat(i, WIDTH), WIDTH);
            vec earlier_and_higher = vec_and(vec_greater(other, own, WIDTH), earlier);
            vec later_and_lower = vec_and_not(vec_greater(own, other, WIDTH), earlier);
            rank = vec_add(rank, vec_subtract(earlier_and_higher, later_and_lower, WIDTH), WIDTH);
        }
        for (int other = first + SLOTS; other < size; other += SLOTS) {
            rank = vec_subtract(rank, NAMED(count_beyond)(own, stored + other, true), WIDTH);
        }
        vec_store(ranks + first, rank);
    }
}

NDS_INLINE void NAMED(group_minima)(KEY *lows, const KEY *keys, int64_t n, int groups) {
    vec low[NDS_FEW_KEYS / SLOTS];
    /* The rounds start from the end, since the best keys of a sorted lane may all be there. */
    const KEY *round = keys + n - groups;
    for (int i = 0; i < groups / SLOTS; i++) {
        low[i] = vec_load(round + i * SLOTS);
    }
    while (round - keys >= groups) {
        round -= groups;
        for (int i = 0; i < groups / SLOTS; i++) {
            low[i] = vec_min(low[i], vec_load(round + i * SLOTS), WIDTH);
        }
    }
    for (int i = 0; i < groups / SLOTS; i++) {
        vec_store(lows + i * SLOTS, low[i]);
    }
}

NDS_INLINE uint64_t NAMED(keys_up_to)(const KEY *keys, KEY limit) {
    uint64_t above = 0;
    for (int first = 0; first < NDS_FILTERED_KEYS; first += SLOTS) {
        vec flags = vec_greater(vec_load(keys + first), vec_repeat(limit, WIDTH), WIDTH);
        above |= (uint64_t)vec_flag_bits(flags, WIDTH) << first;
    }
    return ~above;
}

#undef SLOTS

#else

NDS_INLINE void NAMED(pad)(KEY *padded, const KEY *values, int64_t n, int size) {
    memcpy(padded, values, (size_t)(size - PADDED_TO) * sizeof *values);
    for (int i = size - PADDED_TO; i < size; i++) {
        padded[i] = i < n ? values[i] : KEY_MAX;
    }
}

NDS_INLINE void NAMED(rank)(KEY *ranks, KEY *padded, const KEY *keys, int64_t n, int size) {
    NAMED(pad)(padded, keys, n, size);
    for (int first = 0; first < size; first += PADDED_TO) {
        const KEY *own = padded + first;
        KEY some[PADDED_TO];
        FEW_VECTORS
        for (KEY i = 0; i < PADDED_TO; i++) {
            some[i] = first + i;
        }
        for (int other = 0; other < first; other++) {
            FEW_VECTORS
            for (int i = 0; i < PADDED_TO; i++) {
                some[i] -= (KEY)(padded[other] > own[i]);
            }
        }
        for (KEY other = 0; other < PADDED_TO; other++) {
            FEW_VECTORS
            for (KEY i = 0; i < PADDED_TO; i++) {
                some[i] += (KEY)((own[other] < own[i]) & (other > i)) -
                           (KEY)((own[other] > own[i]) & (other < i));
            }
        }
        for (int64_t other = first + PADDED_TO; other < n; other++) {
            FEW_VECTORS
            for (int i = 0; i < PADDED_TO; i++) {
                some[i] += (KEY)(padded[other] < own[i]);
            }
        }
        memcpy(ranks + first, some, sizeof some);
    }
}

NDS_INLINE void NAMED(group_minima)(KEY *lows, const KEY *keys, int64_t n, int groups) {
    const KEY *round = keys + n - groups;
    memcpy(lows, round, (size_t)groups * sizeof *lows);
    while (round - keys >= groups) {
        round -= groups;
        FEW_VECTORS
        for (int i = 0; i < groups; i++) {
            KEY key = round[i], low = lows[i];
            lows[i] = key < low ? key : low;
        }
    }
}

NDS_INLINE uint64_t NAMED(keys_up_to)(const KEY *keys, KEY limit) {
    char flags[NDS_FILTERED_KEYS];
    for (int i = 0; i < NDS_FILTERED_KEYS; i++) {
        flags[i] = keys[i] <= limit;
    }
    uint64_t passed = 0;
    for (int first = 0; first < NDS_FILTERED_KEYS; first += 8) {
        /* The product gathers the low bit of each byte in the top one. */
        passed |= (nds_load64(flags + first) * UINT64_C(0x0102040810204080) >> 56) << first;
    }
    return passed;
}

#endif
