/* The comparisons of keys that compilers do not vectorise well. Part of top_k_of_width.h.
 *
 * pad() copies n values, and fills up to `size` with the highest key. `size` is n rounded up to a
 *     multiple of PADDED_TO, or that many for none.
 * rank() pads the keys, and writes each one's place in their stable order. A key moves from
 *     its own place by one for each that is on the wrong side of it.
 * group_minima() finds the lowest of each group, where every key is in one group at most, and the
 *     groups take turns. It needs a key for each.
 * keys_up_to() sets a bit for each of NDS_SIFTED_KEYS keys that does not exceed the limit. */
#ifdef __AVX2__

#define SLOTS (256 / BITS)
#define GREATER NAMED(_mm256_cmpgt_epi)
#define ADD NAMED(_mm256_add_epi)
#define SUBTRACT NAMED(_mm256_sub_epi)
#if BITS == 32
#define EVERY _mm256_set1_epi32
#define SLOT_NUMBERS _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7)
#define LOWER _mm256_min_epi32
#define SIGNS(vector) _mm256_movemask_ps(_mm256_castsi256_ps(vector))
#else
#define EVERY _mm256_set1_epi64x
#define SLOT_NUMBERS _mm256_setr_epi64x(0, 1, 2, 3)
#define LOWER(a, b) _mm256_blendv_epi8(a, b, GREATER(a, b))
#define SIGNS(vector) _mm256_movemask_pd(_mm256_castsi256_pd(vector))
#endif

NDS_INLINE void NAMED(pad)(KEY *padded, const KEY *values, int64_t n, int size) {
    for (int first = 0; first < size - PADDED_TO; first += SLOTS) {
        store(padded + first, load(values + first));
    }
    for (int first = size - PADDED_TO; first < size; first += SLOTS) {
        __m256i present = GREATER(EVERY((KEY)(n - first)), SLOT_NUMBERS);
        __m256i some = _mm256_maskload_epi32((const int *)(values + first), present);
        store(padded + first, _mm256_blendv_epi8(EVERY(KEY_MAX), some, present));
    }
}

/* Minus the number of SLOTS `others` that lie above each key, or with `below`, below it. */
NDS_INLINE __m256i NAMED(count_beyond)(__m256i own, const KEY *others, bool below) {
    __m256i total = _mm256_setzero_si256();
    for (int i = 0; i < SLOTS; i++) {
        __m256i other = EVERY(others[i]);
        total = ADD(total, below ? GREATER(own, other) : GREATER(other, own));
    }
    return total;
}

NDS_INLINE void NAMED(rank)(KEY *ranks, KEY *padded, const KEY *keys, int64_t n, int size) {
    NAMED(pad)(padded, keys, n, size);
    /* Hidden from the compiler, which would broadcast from registers at a higher cost. */
    const KEY *volatile hidden = padded;
    const KEY *stored = hidden;
    for (int first = 0; first < size; first += SLOTS) {
        __m256i own = load(stored + first), rank = ADD(EVERY(first), SLOT_NUMBERS);
        for (int other = 0; other < first; other += SLOTS) {
            rank = ADD(rank, NAMED(count_beyond)(own, stored + other, false));
        }
        for (int i = 0; i < SLOTS; i++) {
            __m256i other = EVERY(stored[first + i]), earlier = GREATER(SLOT_NUMBERS, EVERY(i));
            rank = ADD(rank, SUBTRACT(_mm256_and_si256(earlier, GREATER(other, own)),
                                      _mm256_andnot_si256(earlier, GREATER(own, other))));
        }
        for (int other = first + SLOTS; other < size; other += SLOTS) {
            rank = SUBTRACT(rank, NAMED(count_beyond)(own, stored + other, true));
        }
        store(ranks + first, rank);
    }
}

NDS_INLINE void NAMED(group_minima)(KEY *lows, const KEY *keys, int64_t n, int groups) {
    __m256i low[NDS_FEW_KEYS / SLOTS];
    /* From the end, since the best keys of a sorted lane may all be there. */
    const KEY *turn = keys + n - groups;
    for (int i = 0; i < groups / SLOTS; i++) {
        low[i] = load(turn + i * SLOTS);
    }
    while (turn - keys >= groups) {
        turn -= groups;
        for (int i = 0; i < groups / SLOTS; i++) {
            low[i] = LOWER(low[i], load(turn + i * SLOTS));
        }
    }
    for (int i = 0; i < groups / SLOTS; i++) {
        store(lows + i * SLOTS, low[i]);
    }
}

NDS_INLINE uint64_t NAMED(keys_up_to)(const KEY *keys, KEY limit) {
    uint64_t above = 0;
    for (int first = 0; first < NDS_SIFTED_KEYS; first += SLOTS) {
        above |= (uint64_t)(unsigned)SIGNS(GREATER(load(keys + first), EVERY(limit))) << first;
    }
    return ~above;
}

#undef SLOTS
#undef GREATER
#undef ADD
#undef SUBTRACT
#undef EVERY
#undef SLOT_NUMBERS
#undef LOWER
#undef SIGNS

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
    const KEY *turn = keys + n - groups;
    memcpy(lows, turn, (size_t)groups * sizeof *lows);
    while (turn - keys >= groups) {
        turn -= groups;
        FEW_VECTORS
        for (int i = 0; i < groups; i++) {
            KEY key = turn[i], low = lows[i];
            lows[i] = key < low ? key : low;
        }
    }
}

NDS_INLINE uint64_t NAMED(keys_up_to)(const KEY *keys, KEY limit) {
    char flags[NDS_SIFTED_KEYS];
    for (int i = 0; i < NDS_SIFTED_KEYS; i++) {
        flags[i] = keys[i] <= limit;
    }
    uint64_t passed = 0;
    for (int first = 0; first < NDS_SIFTED_KEYS; first += 8) {
        /* The product gathers the low bit of each byte in the top one. */
        passed |= (nds_load64(flags + first) * UINT64_C(0x0102040810204080) >> 56) << first;
    }
    return passed;
}

#endif
