#include "simd/extremum.h"

#include <math.h>

#include "array/items.h"
#include "array/pin.h"
#include "runtime/float_mode.h"
#include "simd/by_width.h"
#include "simd/row_windows.h"
#include "simd/tiers/vector.h"
#include "simd/tiers/words.h"

#if TIER_X86
#include "simd/extremum_wide_lanes.h"
#endif
#if TIER_AVX512
#include "simd/tiers/avx512/lowest.h"
#endif

enum { LINES_AHEAD = 4, BYTES_AHEAD = 4096 };

#define BITS 8
#include "simd/extremum_of_width.h"
#define BITS 16
#include "simd/extremum_of_width.h"
#define BITS 32
#include "simd/extremum_of_width.h"
#define BITS 64
#include "simd/extremum_of_width.h"

/* Calls the body for the ranking's width, with a kind and a width that the compiler knows. */
#define RANKING_CASE(kind, bits, by, body, ...)                                                    \
    case bits / 8 + 16 * kind:                                                                     \
        body##bits(__VA_ARGS__, nds_ranking_as(*(by), kind, bits / 8));                            \
        break;
#define BY_RANKING(by, body, ...)                                                                  \
    switch ((by)->width + 16 * (by)->kind) {                                                       \
        RANKING_CASE(NDS_KEY_INTEGER, 8, by, body, __VA_ARGS__)                                    \
        RANKING_CASE(NDS_KEY_INTEGER, 16, by, body, __VA_ARGS__)                                   \
        RANKING_CASE(NDS_KEY_INTEGER, 32, by, body, __VA_ARGS__)                                   \
        RANKING_CASE(NDS_KEY_INTEGER, 64, by, body, __VA_ARGS__)                                   \
        RANKING_CASE(NDS_KEY_FLOAT, 16, by, body, __VA_ARGS__)                                     \
        RANKING_CASE(NDS_KEY_FLOAT, 32, by, body, __VA_ARGS__)                                     \
        RANKING_CASE(NDS_KEY_FLOAT, 64, by, body, __VA_ARGS__)                                     \
        RANKING_CASE(NDS_KEY_BOOL, 8, by, body, __VA_ARGS__)                                       \
    }

static void lowest_across(int64_t *keys, int64_t *lines_found, const char *items, int64_t n,
                          int64_t lines, int64_t line_step, const nds_ranking *by) {
    BY_RANKING(by, lowest_across, keys, lines_found, items, n, lines, line_step)
}

static void lowest_complex(int64_t *reals, int64_t *imaginaries, int64_t *lines_found,
                           const char *items, int64_t n, int64_t lines, int64_t line_step,
                           const nds_ranking *by) {
#define SEARCH(bits, skips)                                                                        \
    lowest_complex##bits(reals, imaginaries, lines_found, items, n, lines, line_step, skips,       \
                         nds_ranking_as(*by, NDS_KEY_FLOAT, bits / 8))
    if (by->width == 4) {
        by->skips ? SEARCH(32, true) : SEARCH(32, false);
    } else {
        by->skips ? SEARCH(64, true) : SEARCH(64, false);
    }
#undef SEARCH
}

/* The first of n flags that is `wanted`, or n. The last read overlaps the one before. */
NDS_INLINE int64_t first_flag(const char *flags, int64_t n, bool wanted) {
    const uint64_t low_bits = UINT64_C(0x7F7F7F7F7F7F7F7F), turn = wanted ? 0 : UINT64_MAX;
    if (n >= 64) {
        for (int64_t first = 0; first < n; first += 64) {
            first = nds_min(first, n - 64);
            uint64_t found = pack_word((const uint8_t *)flags + first) ^ turn;
            if (found) {
                return first + nds_lowest_bit(found);
            }
        }
    } else if (n >= 8) {
        for (int64_t first = 0; first < n; first += 8) {
            first = nds_min(first, n - 8);
            uint64_t bytes = nds_pinned(nds_load64(flags + first));
            uint64_t found = ((((bytes & low_bits) + low_bits) | bytes) ^ turn) & ~low_bits;
            if (found) {
                return first + nds_lowest_bit(found) / 8;
            }
        }
    } else {
        for (int64_t i = 0; i < n; i++) {
            if ((flags[i] != 0) == wanted) {
                return i;
            }
        }
    }
    return n;
}

static void lowest_of_lanes(int64_t *keys, int64_t *positions, const char *items, int64_t n,
                            int64_t lanes, int64_t lane_step, const nds_ranking *by) {
    if (by->kind != NDS_KEY_BOOL) {
        BY_RANKING(by, lowest_of_lanes, keys, positions, items, n, lanes, lane_step)
        return;
    }
    for (int64_t lane = 0; lane < lanes; lane++) {
        int64_t first = first_flag(items + lane * lane_step, n, by->flip);
        keys[lane] = first == n;
        positions[lane] = first == n ? 0 : first;
    }
}

static bool lowest_of_short_rows(int64_t *keys, int64_t *positions, const char *items,
                                 const int64_t *offsets, int64_t count, const nds_ranking *by) {
    bool any_left = false;
    BY_RANKING(by, lowest_of_short_rows, keys, positions, items, offsets, count, &any_left)
    return any_left;
}

static bool mark_empty(int64_t *restrict positions, const int64_t *restrict keys, int64_t n,
                       const nds_ranking *by) {
    const int64_t skips = by->skips, skipped_key = by->skipped_key;
    int64_t any = 0;
    for (int64_t i = 0; i < n; i++) {
        int64_t empty = (positions[i] == INT64_MAX) | (skips & (keys[i] == skipped_key));
        positions[i] |= -empty;
        any |= empty;
    }
    return any;
}

NDS_DEFINE_TOPIC(extremum) = {
    .lowest_across = lowest_across,
    .lowest_complex = lowest_complex,
    .lowest_of_lanes = lowest_of_lanes,
    .lowest_of_short_rows = lowest_of_short_rows,
    .mark_empty = mark_empty,
};
