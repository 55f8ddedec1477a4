#include "simd/raw_keys.h"

#include "simd/steps.h"

enum { KEYS_AHEAD = 64, VALUES_AHEAD = 1024 };

NDS_INLINE bool update_as(nds_updates u, nds_raw_keys keys, variant of, int64_t copy_step,
                          bool prefetch) {
    const int64_t step = value_width(of);
    int64_t i = 0, key;
    for (; i + NDS_TABLE_COPIES <= u.n; i += NDS_TABLE_COPIES) {
        nds_prefetch_span(keys.data + i * keys.width, NDS_STREAM_AHEAD, 1);
        if (of.step != NDS_STEP_COUNT) {
            nds_prefetch_span(keys.values, (i + VALUES_AHEAD) * keys.value_width, 1);
        }
#pragma GCC unroll 8
        for (int k = 0; k < NDS_TABLE_COPIES; k++) {
            if (prefetch) { /* which does no harm, whatever the key */
                key = nds_load_index(keys.data, i + k + KEYS_AHEAD, keys.width);
                NDS_PREFETCH(
                    (const char *)((uintptr_t)u.slots + (uintptr_t)key * (uintptr_t)of.width));
            }
            if (!read_key(keys, i + k, &key)) {
                return false;
            }
            combine(u.slots + k * copy_step + key * of.width, u.values + (i + k) * step, NULL, of);
        }
    }
    for (char *copy = u.slots; i < u.n; i++, copy += copy_step) {
        if (!read_key(keys, i, &key)) {
            return false;
        }
        combine(copy + key * of.width, u.values + i * step, NULL, of);
    }
    return true;
}

NDS_INLINE bool wins_rarely(nds_updates u, nds_raw_keys keys, int64_t width) {
    int wins = 0;
    for (int64_t i = 0, key; i < nds_min(u.n, TRIED) && read_key(keys, i, &key); i++) {
        wins += may_win(u.slots + key * width, u.values + i * width);
    }
    return wins == 0;
}

NDS_INLINE bool update_with_prefetch(nds_updates u, nds_raw_keys keys, variant of) {
    return u.prefetch && u.n + KEYS_AHEAD <= keys.readable ? update_as(u, keys, of, 0, true)
                                                           : update_as(u, keys, of, 0, false);
}

NDS_INLINE bool update_by_width(nds_updates u, nds_raw_keys keys, variant of, int64_t key_width) {
    keys.width = key_width;
    if (may_have_copies(of) && u.copy_step) {
        return update_as(u, keys, of, u.copy_step, false);
    }
    if (of.step == NDS_STEP_LOWEST && wins_rarely(u, keys, of.width)) {
        of.rarely_wins = true;
        return update_with_prefetch(u, keys, of);
    }
    return update_with_prefetch(u, keys, of);
}

#define EVERY_STEP EVERY_COMMON_STEP STEP(NDS_STEP_COPY, 8)
/* Each variant's loops are a function of their own, which compiles far more quickly. */
#define STEP(step, bytes)                                                                          \
    static NDS_NOINLINE bool update_##step##_##bytes(const nds_updates *u,                         \
                                                     const nds_raw_keys *keys) {                   \
        const variant of = {step, bytes, NDS_KEY_INTEGER, false, 1};                               \
        return keys->width == 4 ? update_by_width(*u, *keys, of, 4)                                \
                                : update_by_width(*u, *keys, of, 8);                               \
    }
EVERY_STEP
#undef STEP

static bool update(const nds_updates *u, const nds_raw_keys *keys) {
    switch (u->step * 32 + u->width) {
#define STEP(step, bytes)                                                                          \
    case step * 32 + bytes: return update_##step##_##bytes(u, keys);
        EVERY_STEP
#undef STEP
    default: return false;
    }
}

NDS_DEFINE_TOPIC(raw_keys) = {.update = update};
