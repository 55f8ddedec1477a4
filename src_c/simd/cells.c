#include "simd/cells.h"

#include "array/items.h"

enum { SAMPLED = 32, SHORTEST_RUN = 8, NEAR_BYTES = 128 << 10 };

static bool mark_ignored(int64_t *keys, int64_t n, bool as_bools, int64_t ignore, int64_t bound) {
    uint64_t signs = 0;
    for (int64_t i = 0; as_bools && i < n; i++) {
        keys[i] = keys[i] != 0;
    }
    for (int64_t i = 0; i < n; i++) {
        uint64_t key = (uint64_t)keys[i], ignored = 0 - (uint64_t)(keys[i] == ignore);
        signs |= (key | ((uint64_t)bound - 1 - key)) & ~ignored;
        keys[i] = (int64_t)(key | ignored);
    }
    return signs >> 63 == 0;
}

/* An ignored item is replaced by the lowest there is, which is -1 or 0. */
#define LARGEST(type, bits, lowest)                                                                \
    {                                                                                              \
        type best = lowest, left_out = ignore ? (type) * ignore : lowest, seen = 0;                \
        left_out = ignore && (int64_t)left_out == *ignore ? left_out : lowest;                     \
        for (int64_t i = 0; i < n; i++) {                                                          \
            type item = (type)nds_load##bits(items + i * (bits / 8));                              \
            type kept = (type)(0 - (item != left_out));                                            \
            seen |= kept;                                                                          \
            item = (type)((item & kept) | (lowest & ~kept));                                       \
            best = item > best ? item : best;                                                      \
        }                                                                                          \
        bool all_ignored = n == 0 || (!seen && ignore && (int64_t)left_out == *ignore);            \
        bool too_large = lowest == 0 && (uint64_t)best >> 63;                                      \
        return all_ignored ? least : too_large ? INT64_MAX : nds_max(least, (int64_t)best);        \
    }

static int64_t largest(const char *items, int64_t n, bool is_signed, int64_t width,
                       const int64_t *ignore, int64_t least) {
    switch (is_signed ? -width : width) {
    case -1: LARGEST(int8_t, 8, -1)
    case -2: LARGEST(int16_t, 16, -1)
    case -4: LARGEST(int32_t, 32, -1)
    case -8: LARGEST(int64_t, 64, -1)
    case 1: LARGEST(uint8_t, 8, 0)
    case 2: LARGEST(uint16_t, 16, 0)
    case 4: LARGEST(uint32_t, 32, 0)
    default: LARGEST(uint64_t, 64, 0)
    }
}

static void append_coordinate(int64_t *restrict cells, const int64_t *coordinates, int64_t n,
                              int64_t bound) {
    for (int64_t i = 0; i < n; i++) {
        cells[i] = (cells[i] * bound + coordinates[i]) | (cells[i] | coordinates[i]) >> 63;
    }
}

static void count_from(int64_t *out, int64_t n, int64_t first, int64_t step) {
    for (int64_t i = 0; i < n; i++, first += step) {
        out[i] = first;
    }
}

static void add_outer(int64_t *restrict out, int64_t n, const int64_t *by_line,
                      const int64_t *by_column, int64_t column, int64_t length) {
    for (int64_t *end = out + n, count; out < end; out += count, column = 0, by_line++) {
        count = nds_min(length - column, end - out);
        if (!by_column) {
            count_from(out, count, *by_line, 0);
            continue;
        }
        /* Whole vectors run on into the next line, which then writes over them. */
        int64_t i = 0, line = *by_line;
        for (; i < count && out + i + NDS_PATTERN_SLACK <= end; i += NDS_PATTERN_SLACK) {
#pragma GCC unroll 1
            for (int k = 0; k < NDS_PATTERN_SLACK; k++) {
                out[i + k] = line + by_column[column + i + k];
            }
        }
        for (; i < count; i++) {
            out[i] = line + by_column[column + i];
        }
    }
}

NDS_INLINE void add_starts_as(int64_t *cells, int64_t lines, int64_t length, int64_t scale,
                              int64_t start, int64_t line_step, int64_t step) {
    enum { PATTERN = 64 };
    if (2 * length > PATTERN || lines * length < 2 * PATTERN) {
        for (int64_t line = 0; line < lines; line++, cells += length, start += line_step) {
            int64_t lane = start;
            for (int64_t i = 0; i < length; i++, lane += step) {
                cells[i] = (cells[i] * scale + lane) | cells[i] >> 63;
            }
        }
        return;
    }
    /* Short lines are taken several at a time, so that the inner loop is long. */
    int64_t pattern[PATTERN], together = PATTERN / length, period = together * length;
    for (int64_t line = 0, at = 0; line < together; line++) {
        for (int64_t i = 0; i < length; i++) {
            pattern[at++] = line * line_step + i * step;
        }
    }
    for (int64_t left = lines * length; left > 0; left -= period, start += together * line_step) {
        int64_t n = nds_min(left, period);
        for (int64_t i = 0; i < n; i++) {
            cells[i] = (cells[i] * scale + start + pattern[i]) | cells[i] >> 63;
        }
        cells += n;
    }
}

static void add_lane_starts(int64_t *cells, int64_t lines, int64_t length, int64_t scale,
                            int64_t start, int64_t line_step, int64_t step) {
    if (scale == 1) {
        add_starts_as(cells, lines, length, 1, start, line_step, step);
    } else {
        add_starts_as(cells, lines, length, scale, start, line_step, step);
    }
}

static void space_out(int64_t *cells, int64_t n, int shift) {
    for (int64_t i = 0; i < n; i++) {
        cells[i] = nds_spaced(cells[i], shift);
    }
}

static void flag_within(uint8_t *restrict flags, int64_t *restrict cells, int64_t n, int64_t first,
                        int64_t count) {
    for (int64_t i = 0; i < n; i++) {
        cells[i] -= first;
        flags[i] = (uint64_t)cells[i] < (uint64_t)count;
    }
}

static void find_ends(int64_t *ends, const int64_t *cells, int64_t n) {
    int64_t lowest = INT64_MAX, highest = -1;
    for (int64_t i = 0; i < n; i++) {
        lowest = nds_min(lowest, cells[i] & INT64_MAX);
        highest = nds_max(highest, cells[i]);
    }
    ends[0] = lowest;
    ends[1] = highest;
}

NDS_INLINE nds_spread spread_as(const char *items, int64_t cell_bytes, int64_t width) {
    int64_t changes = 0;
    uint64_t distance = 0;
    for (int64_t i = 0; i < SAMPLED; i++) {
        uint64_t step = (uint64_t)nds_load_index(items, i + 1, width) -
                        (uint64_t)nds_load_index(items, i, width);
        changes += step != 0;
        distance |= step ^ (0 - (step >> 63));
    }
    return changes <= SAMPLED / SHORTEST_RUN                ? NDS_IN_RUNS
           : distance < (uint64_t)(NEAR_BYTES / cell_bytes) ? NDS_NEAR
                                                            : NDS_SCATTERED;
}

static nds_spread spread_of(const char *items, int64_t n, int64_t width, int64_t cell_bytes) {
    return n <= SAMPLED ? NDS_SCATTERED
           : width == 4 ? spread_as(items, cell_bytes, 4)
                        : spread_as(items, cell_bytes, 8);
}

static void split_cells(uint16_t *restrict blocks, char *restrict within, const int64_t *cells,
                        int64_t n, int shift, int64_t width) {
    const int64_t mask = (INT64_C(1) << shift) - 1;
    for (int64_t i = 0; width == 2 && i < n; i++) {
        blocks[i] = (uint16_t)((cells[i] >> shift) + 1);
        nds_store16(within + 2 * i, (uint16_t)(cells[i] & mask));
    }
    for (int64_t i = 0; width == 4 && i < n; i++) {
        blocks[i] = (uint16_t)((cells[i] >> shift) + 1);
        nds_store32(within + 4 * i, (uint32_t)(cells[i] & mask));
    }
}

NDS_DEFINE_TOPIC(cells) = {
    .spread_of = spread_of,
    .mark_ignored = mark_ignored,
    .largest = largest,
    .append_coordinate = append_coordinate,
    .add_outer = add_outer,
    .add_lane_starts = add_lane_starts,
    .space_out = space_out,
    .count_from = count_from,
    .flag_within = flag_within,
    .find_ends = find_ends,
    .split_cells = split_cells,
};
