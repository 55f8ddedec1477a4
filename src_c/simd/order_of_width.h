/* The loops of order.h for keys of BITS bits. order.c includes this once for each width, and
 * by_width.h defines KEY and NAMED. */
#include "simd/order_ranks.h"

/* The keys are divided into groups. The k best of the groups' minima are k different keys. */
NDS_INLINE KEY NAMED(bound_by_groups)(const KEY *keys, int64_t n, int64_t k, int groups) {
    KEY lows[NDS_FEW_KEYS], ranks[NDS_FEW_KEYS], padded[NDS_FEW_KEYS], bound = 0;
    NAMED(group_minima)(lows, keys, n, groups);
    NAMED(rank)(ranks, padded, lows, groups, groups);
    ONE_VECTOR
    for (int i = 0; i < groups; i++) {
        bound |= lows[i] & (0 - (KEY)(ranks[i] == (KEY)(k - 1)));
    }
    return bound;
}

static int64_t NAMED(bound)(const char *bytes, int64_t n, int64_t k) {
    const KEY *keys = (const KEY *)bytes;
    return k <= 2 && n >= 8     ? NAMED(bound_by_groups)(keys, n, k, 8)
           : k <= 8 && n >= 16  ? NAMED(bound_by_groups)(keys, n, k, 16)
           : k <= 16 && n >= 32 ? NAMED(bound_by_groups)(keys, n, k, 32)
           : n >= 64            ? NAMED(bound_by_groups)(keys, n, k, 64)
                                : KEY_MAX;
}

static int64_t NAMED(filter)(nds_entries kept, int64_t *count, int64_t full, const char *bytes,
                             int64_t n, int64_t limit, int64_t first) {
    KEY *kept_keys = (KEY *)kept.keys, *positions = (KEY *)kept.positions;
    int64_t at = *count, done = 0;
    for (; done < n && at < full; done += NDS_FILTERED_KEYS) {
        const KEY *keys = (const KEY *)bytes + done;
        KEY start = (KEY)(first + done);
        uint64_t passed = NAMED(keys_up_to)(keys, (KEY)limit);
        if (n - done < NDS_FILTERED_KEYS) {
            passed &= (UINT64_C(1) << (n - done)) - 1;
        }
        if (passed == UINT64_MAX) {
            NDS_INDEPENDENT
            for (int i = 0; i < NDS_FILTERED_KEYS; i++) {
                kept_keys[at + i] = keys[i];
                positions[at + i] = start + i;
            }
            at += NDS_FILTERED_KEYS;
            continue;
        }
        for (; passed; passed &= passed - 1, at++) {
            int i = nds_lowest_bit(passed);
            kept_keys[at] = keys[i];
            positions[at] = start + i;
        }
    }
    *count = at;
    return nds_min(done, n);
}

static nds_key_summary NAMED(summarize)(const char *bytes, int64_t n) {
    const KEY *keys = (const KEY *)bytes;
    KEY lowest = keys[0], highest = keys[0], descents = 0, ascents = 0;
    for (int64_t i = 1; i < n; i++) {
        lowest = keys[i] < lowest ? keys[i] : lowest;
        highest = keys[i] > highest ? keys[i] : highest;
        descents += (KEY)(keys[i] < keys[i - 1]);
        ascents += (KEY)(keys[i] > keys[i - 1]);
    }
    return (nds_key_summary){lowest, highest, descents, ascents};
}

NDS_INLINE UNSIGNED NAMED(digit_of)(KEY key, nds_digits digits) {
    return ((UNSIGNED)key - (UNSIGNED)digits.lowest) >> digits.shift;
}

static void NAMED(count_digits)(int64_t *counts, const char *keys, int64_t n, nds_digits digits) {
#pragma GCC unroll 4
    for (int64_t i = 0; i < n; i++) {
        counts[NAMED(digit_of)(((const KEY *)keys)[i], digits)]++;
    }
}

static void NAMED(distribute)(nds_entries to, nds_entries from, int64_t n, nds_digits digits,
                              int64_t *next) {
#pragma GCC unroll 4
    for (int64_t i = 0; i < n; i++) {
        KEY key = ((const KEY *)from.keys)[i], position = ((const KEY *)from.positions)[i];
        int64_t place = next[NAMED(digit_of)(key, digits)]++;
        ((KEY *)to.keys)[place] = key;
        ((KEY *)to.positions)[place] = position;
    }
}

static void NAMED(reverse_values)(KEY *values, int64_t n) {
    NDS_INDEPENDENT
    for (int64_t i = 0; i < n / 2; i++) {
        KEY early = values[i];
        values[i] = values[n - 1 - i];
        values[n - 1 - i] = early;
    }
}

static void NAMED(reverse)(nds_entries entries, int64_t n, bool any_ties) {
    KEY *keys = (KEY *)entries.keys, *positions = (KEY *)entries.positions;
    NAMED(reverse_values)(keys, n);
    NAMED(reverse_values)(positions, n);
    for (int64_t first = 0, end = 1; any_ties && first < n; first = end++) {
        while (end < n && keys[end] == keys[first]) {
            end++;
        }
        if (end - first > 1) {
            NAMED(reverse_values)(positions + first, end - first);
        }
    }
}

NDS_INLINE void NAMED(sort_padded)(nds_entries to, nds_entries from, int64_t n, int size) {
    KEY ranks[NDS_FEW_KEYS], keys[NDS_FEW_KEYS], positions[NDS_FEW_KEYS];
    NAMED(pad)(positions, (const KEY *)from.positions, n, size);
    NAMED(rank)(ranks, keys, (const KEY *)from.keys, n, size);
#pragma GCC unroll 1
    for (int64_t i = 0; i < n; i++) {
        ((KEY *)to.keys)[ranks[i]] = keys[i];
        ((KEY *)to.positions)[ranks[i]] = positions[i];
    }
}

static void NAMED(sort_few)(nds_entries to, nds_entries from, int64_t n) {
    BY_PADDED_SIZE(n, NAMED(sort_padded), to, from, n);
}

/* The padding is placed too, which spares a branch that could not be predicted. */
NDS_INLINE void NAMED(order_padded)(int64_t *out, const KEY *keys, int64_t n, int size) {
    KEY ranks[NDS_FEW_KEYS], padded[NDS_FEW_KEYS];
    NAMED(rank)(ranks, padded, keys, n, size);
    for (int first = 0; first < size; first += PADDED_TO) {
        /* Loads go first, as they would wait for the stores' addresses. They are volatile, as
         * picking the ranks out of a vector would cost more. */
        int64_t places[PADDED_TO];
        for (int i = 0; i < PADDED_TO; i++) {
            places[i] = ((const volatile KEY *)ranks)[first + i];
        }
        for (int i = 0; i < PADDED_TO; i++) {
            out[places[i]] = first + i;
        }
    }
}

static int64_t NAMED(order_rows)(int64_t *out, const int64_t *places, const char *keys,
                                 const int64_t *offsets, int64_t count) {
    int64_t first_place = places[0], first_item = offsets[0];
    for (int64_t row = 0; row < count; row++) {
        int64_t n = offsets[row + 1] - offsets[row];
        if (n > NDS_FEW_KEYS / 2 &&
            (n > NDS_FEW_KEYS || n >= 4 * (places[row + 1] - places[row]))) {
            return row;
        }
        BY_PADDED_SIZE(n, NAMED(order_padded), out + (places[row] - first_place),
                       (const KEY *)keys + (offsets[row] - first_item), n)
    }
    return count;
}

/* One step of an insertion sort, in each of a vector of columns. Each has a list of its `places`
 * best keys so far. The key that is pushed off its end is dropped, unless the list `grows` by a
 * place. */
NDS_INLINE void NAMED(insert_line)(KEY best[][REGISTER_KEYS], KEY found[][REGISTER_KEYS],
                                   const KEY *keys, KEY line, int places, bool grows) {
    ONE_VECTOR
    for (int i = 0; i < REGISTER_KEYS; i++) {
        KEY key = keys[i], passed_on = key, passed_on_line = line;
#pragma GCC unroll 8
        for (int place = 0; place < places; place++) {
            KEY old = best[place][i], old_line = found[place][i];
            KEY change = (old_line ^ passed_on_line) & (0 - (KEY)(key < old));
            best[place][i] = passed_on < old ? passed_on : old;
            passed_on = passed_on < old ? old : passed_on;
            found[place][i] = old_line ^ change;
            passed_on_line ^= change;
        }
        if (grows) {
            best[places][i] = passed_on;
            found[places][i] = passed_on_line;
        }
    }
}

NDS_INLINE void NAMED(best_in_places)(int64_t *out, const KEY *keys, int64_t lines, int64_t columns,
                                      int64_t k, int places) {
    KEY absent[REGISTER_KEYS];
    for (int i = 0; i < REGISTER_KEYS; i++) {
        absent[i] = KEY_MAX;
    }
    for (int64_t first = 0; first < columns; first += REGISTER_KEYS) {
        KEY best[NDS_COLUMN_BEST][REGISTER_KEYS], found[NDS_COLUMN_BEST][REGISTER_KEYS];
#pragma GCC unroll 8
        for (int place = 0; place < places; place++) {
            const KEY *line = place < lines ? keys + place * columns + first : absent;
            NAMED(insert_line)(best, found, line, place, place, true);
        }
        for (int64_t line = places; line < lines; line++) {
            NAMED(insert_line)(best, found, keys + line * columns + first, (KEY)line, places,
                               false);
        }
#pragma GCC unroll 8
        for (int place = 0; place < places; place++) {
            for (int i = 0; place < k && i < REGISTER_KEYS; i++) {
                out[place * columns + first + i] = found[place][i];
            }
        }
    }
}

static void NAMED(best_of_columns)(int64_t *out, const char *bytes, int64_t lines, int64_t columns,
                                   int64_t k) {
    const KEY *keys = (const KEY *)bytes;
    switch (nds_ceil_log2((uint64_t)k)) {
    case 0: NAMED(best_in_places)(out, keys, lines, columns, k, 1); break;
    case 1: NAMED(best_in_places)(out, keys, lines, columns, k, 2); break;
    case 2: NAMED(best_in_places)(out, keys, lines, columns, k, 4); break;
    default: NAMED(best_in_places)(out, keys, lines, columns, k, NDS_COLUMN_BEST);
    }
}

#undef BITS
