/* The search of lowest_along.h, by hand for items of 4 and 8 bytes. It compares floats as numbers,
 * which takes one operation where their key takes seven, and so must give up at a NaN. */
#ifndef NDS_SHARED_LOWEST_AVX2_H
#define NDS_SHARED_LOWEST_AVX2_H

#include <immintrin.h>

#include "array/items.h"
#include "simd/ranking.h"

typedef enum { INT32S, INT64S, FLOATS, DOUBLES } slot_type;

#define PS(vector) _mm256_castsi256_ps(vector)
#define PD(vector) _mm256_castsi256_pd(vector)
#define COMPARE_NUMBERS(a, b, test, type)                                                          \
    ((type) == FLOATS ? _mm256_castps_si256(_mm256_cmp_ps(PS(a), PS(b), test))                     \
                      : _mm256_castpd_si256(_mm256_cmp_pd(PD(a), PD(b), test)))

NDS_INLINE int64_t slot_width(slot_type type) {
    return type == INT32S || type == FLOATS ? 4 : 8;
}

NDS_INLINE __m256i same_slots(__m256i a, __m256i b, slot_type type) {
    switch (type) {
    case INT32S: return _mm256_cmpeq_epi32(a, b);
    case INT64S: return _mm256_cmpeq_epi64(a, b);
    default: return COMPARE_NUMBERS(a, b, _CMP_EQ_OQ, type);
    }
}

NDS_INLINE __m256i lower_slots(__m256i a, __m256i b, slot_type type) {
    switch (type) {
    case INT32S: return _mm256_min_epi32(a, b);
    case FLOATS: return _mm256_castps_si256(_mm256_min_ps(PS(a), PS(b)));
    case DOUBLES: return _mm256_castpd_si256(_mm256_min_pd(PD(a), PD(b)));
    default:
        return _mm256_castpd_si256(_mm256_blendv_pd(PD(a), PD(b), PD(_mm256_cmpgt_epi64(a, b))));
    }
}

/* The lowest slot, in every slot. */
NDS_INLINE __m256i lowest_slot(__m256i a, slot_type type) {
    a = lower_slots(a, _mm256_permute2x128_si256(a, a, 1), type);
    a = lower_slots(a, _mm256_shuffle_epi32(a, _MM_SHUFFLE(1, 0, 3, 2)), type);
    return slot_width(type) == 8
               ? a
               : lower_slots(a, _mm256_shuffle_epi32(a, _MM_SHUFFLE(2, 3, 0, 1)), type);
}

NDS_INLINE uint32_t slot_bits(__m256i flags, slot_type type) {
    return (uint32_t)(slot_width(type) == 4 ? _mm256_movemask_ps(PS(flags))
                                            : _mm256_movemask_pd(PD(flags)));
}

NDS_INLINE __m256i flipped_slots(const char *items, __m256i flip) {
    return _mm256_xor_si256(_mm256_loadu_si256((const __m256i *)items), flip);
}

/* Returns false at a NaN. The group's last vector starts `reach` items in. */
NDS_INLINE bool search_wide_lane(int64_t *key, int64_t *position, const char *items, int64_t n,
                                 int64_t reach, __m256i flip, slot_type type) {
    const int64_t width = slot_width(type), slots = 32 / width, span = reach + slots;
    const int64_t starts[] = {0, nds_min(slots, reach), nds_min(2 * slots, reach), reach};
    const __m256i one = _mm256_set1_epi32(1);
    __m256i low = flipped_slots(items, flip), nans = _mm256_setzero_si256();
    __m256i found = nans, step = nans;
    for (int64_t first = 0; first < n; first += span, step = _mm256_add_epi32(step, one)) {
        const char *group = items + nds_min(first, n - span) * width;
        nds_prefetch_span(group, NDS_STREAM_AHEAD, 4 * 32);
        __m256i a = flipped_slots(group, flip), b = flipped_slots(group + starts[1] * width, flip),
                c = flipped_slots(group + starts[2] * width, flip),
                d = flipped_slots(group + starts[3] * width, flip), old = low;
        low = lower_slots(lower_slots(lower_slots(a, b, type), lower_slots(c, d, type), type), old,
                          type);
        found = _mm256_max_epi32(found, _mm256_andnot_si256(same_slots(low, old, type), step));
        if (type >= FLOATS) {
            nans = _mm256_or_si256(nans, COMPARE_NUMBERS(a, b, _CMP_UNORD_Q, type));
            nans = _mm256_or_si256(nans, COMPARE_NUMBERS(c, d, _CMP_UNORD_Q, type));
        }
    }
    if (type >= FLOATS && slot_bits(nans, type)) {
        return false;
    }

    __m256i lowest = lowest_slot(low, type);
    int64_t first = 0;
    if (n > span) {
        found = _mm256_blendv_epi8(step, found, same_slots(low, lowest, type));
        int first_step = _mm_cvtsi128_si32(_mm256_castsi256_si128(lowest_slot(found, INT32S)));
        first = nds_min(first_step * span, n - span);
    }
    uint32_t matches = 1u << (span - 1); /* also if another thread has changed the items */
    for (int vector = 0; vector < 4; vector++) {
        __m256i own = flipped_slots(items + (first + starts[vector]) * width, flip);
        matches |= slot_bits(same_slots(own, lowest, type), type) << starts[vector];
    }
    *position = first + nds_lowest_bit(matches);
    int64_t bits = _mm_cvtsi128_si64(_mm256_castsi256_si128(lowest)) >> (64 - 8 * width);
    int64_t sign = bits >> 63, magnitude = bits & INT64_MAX >> (64 - 8 * width);
    *key = type >= FLOATS ? (magnitude ^ sign) - sign : bits;
    return true;
}

/* Returns how many lanes it did. After one NaN there are often more, so it stops there. */
NDS_INLINE int64_t lowest_of_wide_lanes(int64_t *restrict keys, int64_t *restrict positions,
                                        const char *items, int64_t n, int64_t lanes,
                                        int64_t lane_step, int64_t width, nds_ranking by) {
    if (width < 4 || n * width < 32 || by.shift != 0) {
        return 0;
    }
    bool floats = by.kind == NDS_KEY_FLOAT;
    slot_type type = floats ? (width == 4 ? FLOATS : DOUBLES) : (width == 4 ? INT32S : INT64S);
    __m256i flip = width == 4 ? _mm256_set1_epi32((int)by.flip & (floats ? INT32_MIN : -1))
                              : _mm256_set1_epi64x(by.flip & (floats ? INT64_MIN : -1));
    int64_t lane = 0, slots = 32 / width;
    while (lane < lanes && (n >= 4 * slots ? search_wide_lane(keys + lane, positions + lane, items,
                                                              n, 3 * slots, flip, type)
                                           : search_wide_lane(keys + lane, positions + lane, items,
                                                              n, n - slots, flip, type))) {
        lane++, items += lane_step;
    }
    return lane;
}

#endif
