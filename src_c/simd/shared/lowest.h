/* Searches for the lowest key, in plain C that the compiler vectorises. */
#ifndef NDS_SHARED_LOWEST_H
#define NDS_SHARED_LOWEST_H

#include "array/items.h"
#include "simd/shared/masks.h"

#define PASTE_EXPANDED(a, b) a##b
#define PASTE(a, b) PASTE_EXPANDED(a, b)

/* Keeps a short loop whole until it is vectorised, and then unrolls it into registers. */
#define FEW_VECTORS _Pragma("GCC unroll 4")

enum { ROWS_AHEAD = 4, BYTES_AHEAD = 4096, WINDOW = 32, PIECE = 128 };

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

static int64_t lowest_key(const char *items, int64_t n, int64_t ceiling, const nds_ranking *by) {
    int64_t key;
    BY_RANKING(by, lowest_key, &key, items, n, ceiling)
    return key;
}

static int64_t find_key(const char *items, int64_t n, int64_t key, const nds_ranking *by) {
    int64_t position;
    BY_RANKING(by, find_key, &position, items, n, key)
    return position;
}

static void lowest_across(int64_t *keys, int64_t *rows_found, const char *items, int64_t n,
                          int64_t rows, int64_t row_step, const nds_ranking *by) {
    BY_RANKING(by, lowest_across, keys, rows_found, items, n, rows, row_step)
}

static void lowest_of_lanes(int64_t *keys, int64_t *positions, const char *items, int64_t n,
                            int64_t lanes, int64_t lane_step, const nds_ranking *by) {
    if (n * by->width >= NDS_WIDEST_VECTOR) {
        BY_RANKING(by, lowest_of_lanes, keys, positions, items, n, lanes, lane_step,
                   NDS_WIDEST_VECTOR)
    } else {
        BY_RANKING(by, lowest_of_lanes, keys, positions, items, n, lanes, lane_step,
                   NDS_SHORTEST_LANE)
    }
}

static void lowest_of_short_rows(int64_t *keys, int64_t *positions, const char *items,
                                 const int64_t *offsets, int64_t count, const nds_ranking *by) {
    BY_RANKING(by, lowest_of_short_rows, keys, positions, items, offsets, count)
}

#endif
