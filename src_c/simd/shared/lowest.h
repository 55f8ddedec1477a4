/* Searches for the lowest key, in plain C that the compiler vectorises. */
#ifndef NDS_SHARED_LOWEST_H
#define NDS_SHARED_LOWEST_H

#include <math.h>

#include "array/items.h"
#include "simd/shared/masks.h"
#ifdef __AVX2__
#include "simd/shared/lowest_avx2.h"
#endif

#define PASTE_EXPANDED(a, b) a##b
#define PASTE(a, b) PASTE_EXPANDED(a, b)

/* Keeps a short loop whole until it is vectorised, and then unrolls it into registers. */
#define WHOLE_VECTOR _Pragma("GCC unroll 1")

enum { LINES_AHEAD = 4, BYTES_AHEAD = 4096, WINDOW = 32 };

#define BITS 8
#include "simd/shared/lowest_of_width.h"
#define BITS 16
#include "simd/shared/lowest_of_width.h"
#define BITS 32
#include "simd/shared/lowest_of_width.h"
#define BITS 64
#include "simd/shared/lowest_of_width.h"

NDS_INLINE nds_ranking of_kind(nds_ranking by, nds_key_kind kind) {
    by.kind = kind;
    return by;
}

/* Calls the body for the ranking's width, with a kind that the compiler knows. */
#define BY_RANKING(by, body, ...)                                                                  \
    switch ((by)->width + 16 * (by)->kind) {                                                       \
    case 1: body##8(__VA_ARGS__, of_kind(*(by), NDS_KEY_INTEGER)); break;                          \
    case 2: body##16(__VA_ARGS__, of_kind(*(by), NDS_KEY_INTEGER)); break;                         \
    case 4: body##32(__VA_ARGS__, of_kind(*(by), NDS_KEY_INTEGER)); break;                         \
    case 8: body##64(__VA_ARGS__, of_kind(*(by), NDS_KEY_INTEGER)); break;                         \
    case 2 + 16 * NDS_KEY_FLOAT: body##16(__VA_ARGS__, of_kind(*(by), NDS_KEY_FLOAT)); break;      \
    case 4 + 16 * NDS_KEY_FLOAT: body##32(__VA_ARGS__, of_kind(*(by), NDS_KEY_FLOAT)); break;      \
    case 8 + 16 * NDS_KEY_FLOAT: body##64(__VA_ARGS__, of_kind(*(by), NDS_KEY_FLOAT)); break;      \
    default: body##8(__VA_ARGS__, of_kind(*(by), NDS_KEY_BOOL));                                   \
    }

static void lowest_across(int64_t *keys, int64_t *lines_found, const char *items, int64_t n,
                          int64_t lines, int64_t line_step, const nds_ranking *by) {
    BY_RANKING(by, lowest_across, keys, lines_found, items, n, lines, line_step)
}

static void lowest_complex(int64_t *reals, int64_t *imaginaries, int64_t *lines_found,
                           const char *items, int64_t n, int64_t lines, int64_t line_step,
                           const nds_ranking *by) {
    nds_ranking floats = of_kind(*by, NDS_KEY_FLOAT);
#define SEARCH(bits, skips)                                                                        \
    lowest_complex##bits(reals, imaginaries, lines_found, items, n, lines, line_step, skips, floats)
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
            uint64_t bytes = nds_load64(flags + first);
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

static void lowest_of_short_rows(int64_t *keys, int64_t *positions, const char *items,
                                 const int64_t *offsets, int64_t count, const nds_ranking *by) {
    BY_RANKING(by, lowest_of_short_rows, keys, positions, items, offsets, count)
}

#endif
