/* Makes keys of BITS bits. keys.c includes this once for each width. */

NDS_INLINE KEY NAMED(key_at)(const char *items, int64_t i, nds_ranking by) {
    const char *item = items + i * by.width;
    return NAMED(nds_key_of)(by.width == 1   ? (KEY)(int8_t)nds_load8(item)
                             : by.width == 2 ? (KEY)(int16_t)nds_load16(item)
                             : by.width == 4 ? (KEY)(int32_t)nds_load32(item)
                                             : (KEY)NAMED(nds_load)(item),
                             by);
}

NDS_INLINE KEY NAMED(keys_of_kind)(KEY *restrict keys, const char *restrict items, int64_t n,
                                   nds_ranking by) {
    enum { SLOTS = 128 / sizeof(KEY) };
    KEY lows[SLOTS], lowest = KEY_MAX;
    int64_t first = 0;
    if (n >= SLOTS) {
        FEW_VECTORS
        for (int i = 0; i < SLOTS; i++) {
            lows[i] = KEY_MAX;
        }
        for (; first + SLOTS <= n; first += SLOTS) {
            nds_prefetch_span(items + first * by.width, NDS_STREAM_AHEAD, SLOTS * by.width);
            FEW_VECTORS
            for (int i = 0; i < SLOTS; i++) {
                KEY key = NAMED(key_at)(items, first + i, by);
                KEY low = lows[i];
                keys[first + i] = key;
                lows[i] = key < low ? key : low;
            }
        }
        FEW_VECTORS
        for (int i = 0; i < SLOTS; i++) {
            lowest = lows[i] < lowest ? lows[i] : lowest;
        }
    }
    for (; first < n; first++) {
        KEY key = keys[first] = NAMED(key_at)(items, first, by);
        lowest = key < lowest ? key : lowest;
    }
    return lowest;
}

static int64_t NAMED(make_keys)(char *keys, const char *items, int64_t n, const nds_ranking *by) {
#define KEYS_OF(kind, width)                                                                       \
    case width + 16 * kind:                                                                        \
        return NAMED(keys_of_kind)((KEY *)keys, items, n, nds_ranking_as(*by, kind, width))
    switch (by->width + 16 * by->kind) {
        KEYS_OF(NDS_KEY_INTEGER, 1);
        KEYS_OF(NDS_KEY_INTEGER, 2);
        KEYS_OF(NDS_KEY_INTEGER, 4);
        KEYS_OF(NDS_KEY_FLOAT, 2);
        KEYS_OF(NDS_KEY_FLOAT, 4);
#if BITS == 64
        KEYS_OF(NDS_KEY_INTEGER, 8);
        KEYS_OF(NDS_KEY_FLOAT, 8);
#endif
    default:
        return NAMED(keys_of_kind)((KEY *)keys, items, n, nds_ranking_as(*by, NDS_KEY_BOOL, 1));
    }
#undef KEYS_OF
}

#undef BITS
