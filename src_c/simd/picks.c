#include "simd/picks.h"

#include "array/pin.h"

NDS_INLINE void gather_as(char *restrict out, int64_t out_step, nds_lines lines, int64_t n,
                          int64_t width) {
    if (lines.ahead) {
        for (int64_t i = 0; i < n; i++) {
            nds_copy_item(out + i * out_step, nds_line_at(lines, i, width, true), width);
        }
        return;
    }
#pragma GCC unroll 4
    for (int64_t i = 0; i < n; i++) {
        nds_copy_item(out + i * out_step, lines.items + lines.picks[i] * lines.step, width);
    }
}

NDS_INLINE void gather_at_width(char *out, int64_t out_step, nds_lines lines, int64_t n,
                                int64_t width) {
    if (lines.step == width && out_step == width) {
        lines.step = width;
        gather_as(out, width, lines, n, width);
    } else {
        gather_as(out, out_step, lines, n, width);
    }
}

static void gather(char *out, int64_t out_step, const nds_lines *lines, int64_t n, int64_t width) {
    NDS_BY_WIDTH(width, gather_at_width, out, out_step, *lines, n);
}

NDS_INLINE void weigh_element(nds_total *out, const char *items, int64_t i, const char *weights,
                              int64_t line, nds_addend weight_type, nds_addend type) {
    if (type == NDS_ADD_INTEGERS) {
        out[i].integer = nds_load64(weights + 8 * line) * nds_load64(items + 8 * i);
    } else {
        out[i].real = nds_real_at(weights, line, weight_type) * nds_real_at(items, i, type);
    }
}

NDS_INLINE void weigh_as(nds_total *out, nds_lines lines, int64_t n, const char *weights,
                         nds_addend weight_type, nds_addend type) {
    if (lines.columns == 1) {
        NDS_INDEPENDENT
        for (int64_t i = 0; i < n; i++) {
            weigh_element(out, lines.items, i, weights, i, weight_type, type);
        }
        return;
    }
    for (int64_t line = 0; line < n; line++) {
        NDS_INDEPENDENT
        for (int64_t i = line * lines.columns; i < (line + 1) * lines.columns; i++) {
            weigh_element(out, lines.items, i, weights, line, weight_type, type);
        }
    }
}

static void weigh(nds_total *out, const nds_lines *lines, int64_t n, const char *weights,
                  nds_addend weight_type) {
    if (weight_type == NDS_ADD_FLOATS) {
        NDS_BY_ADDEND(lines->type, weigh_as, out, *lines, n, weights, NDS_ADD_FLOATS)
    } else {
        NDS_BY_ADDEND(lines->type, weigh_as, out, *lines, n, weights, NDS_ADD_DOUBLES)
    }
}

/* Reads the first pick, and moves on to the next. */
NDS_INLINE bool next_real(double *value, nds_raw_picks *of, bool weighted) {
    uint64_t index = nds_pinned((uint64_t)nds_load_index(of->indices.data, 0, of->index_width));
    if (NDS_UNLIKELY(index >= (uint64_t)of->bound)) {
        return false;
    }
    *value = nds_real_at(of->table + (int64_t)index * of->step, 0, of->type);
    of->indices.data += of->indices.step;
    if (weighted) {
        *value *= nds_real_at(of->weights.data, 0, of->weight_type);
        of->weights.data += of->weights.step;
    }
    return true;
}

NDS_INLINE void prefetch_picks(const nds_raw_picks *of, bool weighted) {
    nds_prefetch_span(of->indices.data, NDS_STREAM_AHEAD, 1);
    nds_prefetch_span(of->weights.data, NDS_STREAM_AHEAD, weighted);
}

NDS_INLINE bool gather_reals_as(nds_total *out, nds_raw_picks of, int64_t n, bool weighted) {
    of.indices.step = of.index_width, of.weights.step = nds_addend_width(of.weight_type);
    int64_t i = 0;
    for (; i + 8 <= n; i += 8) {
        prefetch_picks(&of, weighted);
#pragma GCC unroll 8
        for (int k = 0; k < 8; k++) {
            if (!next_real(&out[i + k].real, &of, weighted)) {
                return false;
            }
        }
    }
    while (i < n && next_real(&out[i].real, &of, weighted)) {
        i++;
    }
    return i == n;
}

NDS_INLINE bool add_to_slots(double *slots, nds_raw_picks *of, int64_t n, bool weighted) {
    prefetch_picks(of, weighted);
#pragma GCC unroll 8
    for (int k = 0; k < NDS_SUM_SLOTS; k++) {
        double value;
        if (k >= n) {
            break;
        }
        if (!next_real(&value, of, weighted)) {
            return false;
        }
        slots[k] += value;
    }
    return true;
}

NDS_INLINE bool sum_reals_as(nds_total *totals, nds_raw_picks all, int64_t length, int64_t count,
                             bool weighted) {
    for (int64_t row = 0; row < count; row++) {
        nds_raw_picks of = all;
        double slots[NDS_SUM_SLOTS] = {0};
        int64_t left = length;
        for (; left >= NDS_SUM_SLOTS; left -= NDS_SUM_SLOTS) {
            if (!add_to_slots(slots, &of, NDS_SUM_SLOTS, weighted)) {
                return false;
            }
        }
        if (left > 0 && !add_to_slots(slots, &of, left, weighted)) {
            return false;
        }
        totals[row].real = NDS_FOLDED(slots);
        all.indices.data += all.indices.line_step;
        if (weighted) {
            all.weights.data += all.weights.line_step;
        }
    }
    return true;
}

/* A `length` of 0 stands for a gather with no sums. */
NDS_INLINE bool read_reals_as(nds_total *out, nds_raw_picks of, int64_t length, int64_t n,
                              nds_addend weight_type, bool weighted) {
    of.weight_type = weight_type;
    return length ? sum_reals_as(out, of, length, n, weighted)
                  : gather_reals_as(out, of, n, weighted);
}

NDS_INLINE bool read_reals_by(nds_total *out, nds_raw_picks of, int64_t length, int64_t n,
                              nds_addend type, int64_t index_width) {
    of.type = type, of.index_width = index_width;
    return !of.weights.data ? read_reals_as(out, of, length, n, NDS_ADD_DOUBLES, false)
           : of.weight_type == NDS_ADD_FLOATS
               ? read_reals_as(out, of, length, n, NDS_ADD_FLOATS, true)
               : read_reals_as(out, of, length, n, NDS_ADD_DOUBLES, true);
}

static bool read_reals(nds_total *out, const nds_raw_picks *picks, int64_t length, int64_t n) {
    if (picks->type == NDS_ADD_FLOATS) {
        return picks->index_width == 4 ? read_reals_by(out, *picks, length, n, NDS_ADD_FLOATS, 4)
                                       : read_reals_by(out, *picks, length, n, NDS_ADD_FLOATS, 8);
    }
    return picks->index_width == 4 ? read_reals_by(out, *picks, length, n, NDS_ADD_DOUBLES, 4)
                                   : read_reals_by(out, *picks, length, n, NDS_ADD_DOUBLES, 8);
}

static bool gather_reals(nds_total *out, const nds_raw_picks *picks, int64_t n) {
    return read_reals(out, picks, 0, n);
}

/* Whole sets of SLOTS products go to a slot each, and the slots are then halved in turn. */
NDS_INLINE double dot(const char *a, const char *b, int64_t n, nds_addend type) {
    enum { SLOTS = 16 };
    double total = 0;
    int64_t done = 0;
    if (n >= SLOTS) {
        double slots[SLOTS] = {0};
        for (; done + SLOTS <= n; done += SLOTS) {
#pragma GCC unroll 1
            for (int i = 0; i < SLOTS; i++) {
                slots[i] += nds_real_at(a, done + i, type) * nds_real_at(b, done + i, type);
            }
        }
#pragma GCC unroll 4
        for (int half = SLOTS / 2; half > 0; half /= 2) {
            for (int i = 0; i < half; i++) {
                slots[i] += slots[i + half];
            }
        }
        total = slots[0];
    }
    for (; done < n; done++) {
        total += nds_real_at(a, done, type) * nds_real_at(b, done, type);
    }
    return total;
}

NDS_INLINE void dots_as(double *out, nds_lines lines, const char *vectors, const int64_t *offsets,
                        int64_t count, nds_addend type) {
    int64_t bytes = lines.columns * nds_addend_width(type);
    for (int64_t row = 0, i = 0; row < count; row++, vectors += bytes) {
        for (int64_t end = offsets[row + 1] - offsets[0]; i < end; i++) {
            const char *line = nds_line_at(lines, i, nds_min(bytes, 8 * NDS_CACHE_LINE), true);
            out[i] = dot(line, vectors, lines.columns, type);
        }
    }
}

static void dots(double *out, const nds_lines *lines, const char *vectors, const int64_t *offsets,
                 int64_t count) {
    if (lines->type == NDS_ADD_FLOATS) {
        dots_as(out, *lines, vectors, offsets, count, NDS_ADD_FLOATS);
    } else {
        dots_as(out, *lines, vectors, offsets, count, NDS_ADD_DOUBLES);
    }
}

NDS_DEFINE_TOPIC(picks) = {
    .gather = gather,
    .weigh = weigh,
    .gather_reals = gather_reals,
    .sum_reals = read_reals,
    .dots = dots,
};
