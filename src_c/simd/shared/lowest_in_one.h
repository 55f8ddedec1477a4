/* Searching one long lane: first for its lowest key, then for where that is. Part of
 * lowest_of_width.h. */

/* A minimum may see an item twice, so its second step goes back by this many. The loads that follow
 * then never straddle cache lines. */
NDS_INLINE int64_t NAMED(items_past_alignment)(const char *items) {
    return (int64_t)((uintptr_t)items % VECTOR_BYTES / (BITS / 8));
}

/* A float's key needs many operations, but the lowest belongs to one of three extremes of the raw
 * bits. Fails if one of those is a NaN to be skipped, which may hide the answer. */
NDS_INLINE bool NAMED(lowest_of_extremes)(int64_t *result, const char *items, int64_t n,
                                          nds_ranking by) {
    enum { SLOTS = 2 * VECTOR_BYTES / (BITS / 8) };
    if (n < SLOTS) {
        return false;
    }
    KEY lows[SLOTS], highs[SLOTS], least = KEY_MAX, most = -KEY_MAX - 1;
    UNSIGNED negatives[SLOTS], most_negative = 0;
    FEW_VECTORS
    for (int i = 0; i < SLOTS; i++) {
        negatives[i] = NAMED(nds_load)(items + (n - SLOTS + i) * (BITS / 8));
        lows[i] = highs[i] = (KEY)negatives[i];
    }
    int64_t next = SLOTS - NAMED(items_past_alignment)(items);
    for (int64_t first = 0; first < n - SLOTS; first = next, next += SLOTS) {
        FEW_VECTORS
        for (int i = 0; i < SLOTS; i++) {
            UNSIGNED bits = NAMED(nds_load)(items + (first + i) * (BITS / 8)),
                     negative = negatives[i];
            KEY low = lows[i], high = highs[i];
            lows[i] = (KEY)bits < low ? (KEY)bits : low;
            highs[i] = (KEY)bits > high ? (KEY)bits : high;
            negatives[i] = bits > negative ? bits : negative;
        }
    }
    FEW_VECTORS
    for (int i = 0; i < SLOTS; i++) {
        least = lows[i] < least ? lows[i] : least;
        most = highs[i] > most ? highs[i] : most;
        most_negative = negatives[i] > most_negative ? negatives[i] : most_negative;
    }
    const KEY extremes[] = {least, most, (KEY)most_negative};
    int64_t highest = INT64_MIN;
    *result = INT64_MAX;
    for (int i = 0; i < 3; i++) {
        KEY key = NAMED(key_at)((const char *)extremes, i, by);
        *result = nds_min(*result, key);
        highest = nds_max(highest, key);
    }
    return highest != KEY_MAX;
}

/* Whether any float is NaN or has a key below `ceiling`, which must be a number's. The others' bits
 * lie in two ranges, so two comparisons tell. */
NDS_INLINE bool NAMED(may_beat)(const char *items, int64_t n, KEY ceiling, nds_ranking by) {
    const UNSIGNED sign = (UNSIGNED)KEY_MAX + 1, turn = sign & (UNSIGNED)by.flip;
    UNSIGNED shift = (UNSIGNED)(turn + sign - (UNSIGNED)nds_max(ceiling, 0));
    KEY limit = (KEY)(ceiling > 0 ? sign + (UNSIGNED)(by.infinity - ceiling) : (UNSIGNED)-ceiling),
        any = 0;
#pragma GCC unroll 4
    for (int64_t i = 0; i < n; i++) {
        UNSIGNED bits = NAMED(nds_load)(items + i * (BITS / 8));
        any |= ALL_IF((KEY)(bits + turn) > (KEY)by.infinity) | ALL_IF((KEY)(bits + shift) > limit);
    }
    return any != 0;
}

/* Keeps several vectors of minima, since each waits for its own last step. */
NDS_INLINE KEY NAMED(lowest_by_keys)(const char *items, int64_t n, nds_ranking by) {
    enum { SLOTS = 4 * VECTOR_BYTES / (BITS / 8) };
    KEY low[SLOTS], lowest = KEY_MAX;
    for (int64_t i = 0; n < SLOTS && i < n; i++) {
        KEY key = NAMED(key_at)(items, i, by);
        lowest = key < lowest ? key : lowest;
    }
    if (n < SLOTS) {
        return lowest;
    }
    FEW_VECTORS
    for (int i = 0; i < SLOTS; i++) {
        low[i] = NAMED(key_at)(items, n - SLOTS + i, by);
    }
    int64_t next = SLOTS - NAMED(items_past_alignment)(items);
    for (int64_t first = 0; first < n - SLOTS; first = next, next += SLOTS) {
        FEW_VECTORS
        for (int i = 0; i < SLOTS; i++) {
            KEY key = NAMED(key_at)(items, first + i, by), old = low[i];
            low[i] = key < old ? key : old;
        }
    }
    FEW_VECTORS
    for (int i = 0; i < SLOTS; i++) {
        lowest = low[i] < lowest ? low[i] : lowest;
    }
    return lowest;
}

NDS_INLINE void NAMED(lowest_key)(int64_t *result, const char *items, int64_t n, int64_t ceiling,
                                  nds_ranking by) {
    /* Before AVX-512, a minimum of 64-bit integers costs too much to take three. */
    if (by.kind == NDS_KEY_FLOAT && BITS == 64 && VECTOR_BYTES < 64) {
        for (int64_t first = 0; first < n; first += PIECE, items += PIECE * (BITS / 8)) {
            int64_t count = nds_min(PIECE, n - first);
            if (ceiling > by.infinity ||
                (ceiling >= -by.infinity && NAMED(may_beat)(items, count, (KEY)ceiling, by))) {
                ceiling = nds_min(ceiling, NAMED(lowest_by_keys)(items, count, by));
            }
        }
        *result = ceiling;
    } else if (by.kind != NDS_KEY_FLOAT || !NAMED(lowest_of_extremes)(result, items, n, by)) {
        *result = NAMED(lowest_by_keys)(items, n, by);
    }
}

/* The first item that has a key, or with `raw`, whose bits under `mask` are `wanted`. */
NDS_INLINE int64_t NAMED(first_match)(const char *items, int64_t n, KEY wanted, bool raw, KEY mask,
                                      nds_ranking by) {
#define MATCHES(i)                                                                                 \
    ((raw ? (KEY)((KEY)NAMED(nds_load)(items + (i) * (BITS / 8)) & mask)                           \
          : NAMED(key_at)(items, i, by)) == wanted)
    for (int64_t first = 0; first < n; first += 64) {
        uint8_t flags[64] = {0};
        if (n >= 64) {
            first = nds_min(first, n - 64); /* an overlap is quicker than a tail */
            for (int64_t i = 0; i < 64; i++) {
                flags[i] = MATCHES(first + i);
            }
        }
        for (int64_t i = 0; n < 64 && i < n; i++) {
            flags[i] = MATCHES(i);
        }
        uint64_t found = pack_word(flags);
        if (found) {
            return first + nds_lowest_bit(found);
        }
    }
    return 0; /* no match, as when another thread has changed the items */
#undef MATCHES
}

NDS_INLINE void NAMED(find_key)(int64_t *result, const char *items, int64_t n, int64_t wanted,
                                nds_ranking by) {
    if (by.kind == NDS_KEY_FLOAT && wanted != by.nan_key) {
        /* A number's key has one pattern of bits, or for zero two that differ in sign. */
        KEY sign = (KEY)(wanted ? ((KEY)wanted ^ (KEY)by.flip) & ~KEY_MAX : 0);
        *result = NAMED(first_match)(items, n, (KEY)(nds_abs(wanted) | sign), true,
                                     wanted ? -1 : KEY_MAX, by);
    } else {
        *result = NAMED(first_match)(items, n, (KEY)wanted, false, 0, by);
    }
}
