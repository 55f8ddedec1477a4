#include "ragged/line_reader.h"

#include "array/copy.h"
#include "array/indices.h"
#include "array/items.h"
#include "runtime/status.h"
#include "simd/copy.h"
#include "simd/integers.h"
#include "simd/masks.h"
#include "simd/picks.h"

enum { PICK_COST = 16, MISS_COST = 48, LONG_LINE = 96 };

static bool needs_no_conversion(const nds_view *view, nds_element_use use) {
    return use == NDS_AS_INTEGERS
               ? view->width == 8
               : view->width >= 4 && (use == NDS_AS_BITS || view->kind == NDS_FLOAT);
}

static nds_addend type_of(const nds_view *view, nds_element_use use) {
    return view->width == 4 && needs_no_conversion(view, use) ? NDS_ADD_FLOATS
           : use == NDS_AS_REALS                              ? NDS_ADD_DOUBLES
                                                              : NDS_ADD_INTEGERS;
}

static bool holds_short_floats(const nds_view *view) {
    return view->width == 2 && (view->kind == NDS_FLOAT || view->kind == NDS_BFLOAT);
}

/* The type of picked lines where they lie. */
static nds_addend picked_type(const nds_view *view, nds_element_use use) {
    if (use != NDS_AS_REALS || !holds_short_floats(view)) {
        return type_of(view, use);
    }
    return view->kind == NDS_FLOAT ? NDS_ADD_HALVES : NDS_ADD_BFLOATS;
}

static bool is_native(const nds_view *view, nds_kind kind) {
    return !view->swapped && view->kind == kind && view->width >= 4;
}

void nds_line_source_init(nds_line_source *source, const nds_array *values, bool flat,
                          const nds_array *indices, const nds_array *weights, nds_element_use use) {
    nds_view *elements = &source->elements;
    nds_view_init_from(elements, values, indices ? 1 : 0);
    source->inner = flat ? 1 : nds_shape_size(values->ndim - 1, values->shape + 1);
    source->use = use;
    source->picked = indices, source->weighted = weights;
    bool picks_as_they_are =
        indices && (use == NDS_AS_BITS ? elements->kind != NDS_BOOL : holds_short_floats(elements));
    source->in_place = elements->contiguous && !elements->swapped &&
                       (picks_as_they_are || needs_no_conversion(elements, use)) &&
                       !(indices && source->inner == 1);
    source->ahead = 0;
    nds_atomic_store(&source->first_bad, NDS_NO_FAULT);
    if (indices) {
        int64_t bytes = source->inner * values->itemsize;
        nds_view_init(&source->indices, indices);
        source->item_count = values->shape[0], source->item_step = values->strides[0];
        if (nds_needs_prefetch(nds_abs((source->item_count - 1) * source->item_step), bytes)) {
            source->ahead = nds_min(nds_items_ahead(bytes), NDS_MOST_LINES_AHEAD);
        }
    }
    if (weights) {
        nds_view_init(&source->weights, weights);
    }
    source->raw = indices && source->inner == 1 && use == NDS_AS_REALS &&
                  is_native(elements, NDS_FLOAT) && is_native(&source->indices, NDS_INT) &&
                  (!weights || is_native(&source->weights, NDS_FLOAT));
}

int64_t nds_line_cost(const nds_line_source *source, int64_t columns) {
    return columns * nds_view_cost(&source->elements) + (source->ahead    ? MISS_COST
                                                         : source->picked ? PICK_COST
                                                                          : 0);
}

int64_t nds_lines_at_once(const nds_line_source *source, int64_t columns) {
    int64_t fit = source->in_place ? INT64_MAX : NDS_STAGED / columns;
    return source->picked                                 ? nds_min(fit, NDS_MOST_PICKS)
           : !source->in_place && columns < source->inner ? 1
                                                          : fit;
}

/* Makes `n` elements of a view native and of type_of() it. They may lie in `raw`. */
static const char *convert(const nds_view *view, nds_element_use use, const char *items, int64_t n,
                           int64_t *raw, nds_total *converted) {
    if (view->swapped) {
        NDS_SIMD(copy)->swap_bytes((char *)raw, items, n, view->width);
        items = (const char *)raw;
    }
    if (needs_no_conversion(view, use)) {
        return items;
    }
    if (view->kind == NDS_BOOL) {
        NDS_SIMD(masks)->truth((uint8_t *)raw + n, items, n, UINT8_MAX, 1);
        items = (const char *)raw + n;
    }
    if (use == NDS_AS_REALS) {
        NDS_SIMD(sums)->to_doubles(converted, items, n,
                                   view->kind == NDS_BOOL ? NDS_UINT : view->kind, view->width);
    } else {
        NDS_SIMD(integers)->widen((int64_t *)converted, items, n,
                                  use == NDS_AS_BITS || view->kind == NDS_INT, view->width);
    }
    return (const char *)converted;
}

nds_lines nds_pick_lines(nds_line_source *source, nds_patch part, int64_t *picks) {
    int64_t n = nds_min(part.count + source->ahead, source->indices.walk.size - part.first);
    int64_t bad =
        nds_read_indices(&source->indices, part.first, n, source->item_count, NDS_FROM_END, picks);
    if (bad != NDS_NO_FAULT) {
        nds_atomic_lower(&source->first_bad, bad);
        n = 0;
    }
    memset(picks + n, 0, (size_t)(part.count + source->ahead - n) * sizeof *picks);
    const nds_view *view = &source->elements;
    return (nds_lines){.items = view->data + (view->contiguous ? part.column * view->width : 0),
                       .step = source->item_step,
                       .columns = part.columns,
                       .type = picked_type(view, source->use),
                       .picks = picks,
                       .ahead = source->ahead};
}

static const char *read_weights(const nds_line_source *source, nds_patch part,
                                nds_line_buffers *buffers) {
    const nds_view *view = &source->weights;
    const char *items = nds_view_read(view, part.first, part.count, buffers->raw_weights);
    if (view->contiguous) { /* The next ones arrive while the caller works on these. */
        nds_prefetch_span(items, part.count * view->width, part.count * view->width);
    }
    return convert(view, source->use, items, part.count, buffers->raw_weights, buffers->weights);
}

/* Not inlined, which keeps its locals off the stack of the other ways to read. */
static NDS_NOINLINE void gather_elements(const nds_view *view, nds_lines table, nds_patch part,
                                         char *out) {
    int64_t width = view->width, bytes = part.columns * width;
    if (view->contiguous) {
        NDS_SIMD(picks)->gather(out, bytes, &table, part.count, bytes);
        return;
    }
    int64_t step = nds_walk_inner(&view->walk).step[NDS_SRC];
    if (view->walk.ndim == 1 && part.columns >= LONG_LINE && 0 <= step && step <= 4 * width) {
        /* The elements of a line share cache lines, so each line is copied as one run. */
        char *first = view->data + part.column * step;
        for (int64_t i = 0; i < part.count; i++) {
            if (table.ahead) {
                nds_prefetch_span(first + table.picks[i + table.ahead] * table.step, 0,
                                  part.columns * step);
            }
            nds_copy_grid((nds_grid){out + i * bytes, 0, width},
                          (nds_grid){first + table.picks[i] * table.step, 0, step}, 1, part.columns,
                          width);
        }
        return;
    }
    for (int64_t i = 0; i < part.columns; i++) {
        table.items = view->data + nds_walk_offset(&view->walk, part.column + i);
        NDS_SIMD(picks)->gather(out + i * width, bytes, &table, part.count, width);
    }
}

static nds_lines stage(const nds_line_source *source, const char *items, nds_patch part,
                       nds_line_buffers *buffers) {
    nds_lines lines = {.columns = part.columns, .type = type_of(&source->elements, source->use)};
    lines.items = convert(&source->elements, source->use, items, part.count * part.columns,
                          buffers->raw, buffers->converted);
    if (source->weighted) {
        NDS_SIMD(picks)->weigh(buffers->converted, &lines, part.count,
                               read_weights(source, part, buffers),
                               type_of(&source->weights, source->use));
        lines.items = (const char *)buffers->converted;
        lines.type = lines.type == NDS_ADD_FLOATS ? NDS_ADD_DOUBLES : lines.type;
    }
    lines.step = part.columns * nds_addend_width(lines.type);
    return lines;
}

/* Describes rows of `length` from `first` on, if a view's are evenly spaced. */
static bool lies_as_grid(const nds_view *view, int64_t first, int64_t length, nds_grid *grid) {
    nds_dim inner = nds_walk_inner(&view->walk);
    grid->step = inner.step[NDS_SRC];
    grid->line_step =
        view->walk.ndim == 1 ? length * grid->step : nds_walk_line_step(&view->walk, NDS_SRC);
    if (view->walk.ndim > 1 && (view->walk.ndim > 2 || inner.extent != length)) {
        return false;
    }
    grid->data = view->data + first * grid->line_step;
    return true;
}

static bool find_raw_picks(const nds_line_source *source, int64_t first, int64_t length,
                           nds_raw_picks *picks) {
    *picks = (nds_raw_picks){.table = source->elements.data,
                             .step = source->item_step,
                             .bound = source->item_count,
                             .type = type_of(&source->elements, NDS_AS_REALS),
                             .index_width = source->indices.width};
    picks->weight_type = source->weighted ? type_of(&source->weights, NDS_AS_REALS) : picks->type;
    return lies_as_grid(&source->indices, first, length, &picks->indices) &&
           (!source->weighted || lies_as_grid(&source->weights, first, length, &picks->weights));
}

bool nds_sum_raw_rows(const nds_line_source *source, int64_t first_row, int64_t length,
                      int64_t count, nds_total *totals) {
    nds_raw_picks picks;
    return source->raw && length > 0 && find_raw_picks(source, first_row, length, &picks) &&
           NDS_SIMD(picks)->sum_reals(totals, &picks, length, count);
}

/* Fails likewise. */
static bool gather_raw(const nds_line_source *source, nds_patch part, nds_total *out) {
    nds_raw_picks picks;
    return source->indices.contiguous && (!source->weighted || source->weights.contiguous) &&
           find_raw_picks(source, part.first, 1, &picks) &&
           NDS_SIMD(picks)->gather_reals(out, &picks, part.count);
}

static nds_lines read_picked(nds_line_source *source, nds_patch part, nds_line_buffers *buffers) {
    const nds_view *view = &source->elements;
    if (source->raw && gather_raw(source, part, buffers->converted)) {
        return (nds_lines){(const char *)buffers->converted, 8, 1, NDS_ADD_DOUBLES, NULL, NULL, 0};
    }
    nds_lines table = nds_pick_lines(source, part, buffers->picks);
    if (!source->in_place) {
        gather_elements(view, table, part, (char *)buffers->raw);
        return stage(source, (const char *)buffers->raw, part, buffers);
    }
    if (source->weighted) {
        const char *weights = read_weights(source, part, buffers);
        if (type_of(&source->weights, source->use) == NDS_ADD_FLOATS) {
            NDS_SIMD(sums)->to_doubles(buffers->weights, weights, part.count, NDS_FLOAT, 4);
        } else if (weights != (const char *)buffers->weights) {
            memcpy(buffers->weights, weights, (size_t)part.count * sizeof *buffers->weights);
        }
        table.weights = buffers->weights;
    }
    return table;
}

nds_lines nds_read_lines(nds_line_source *source, nds_patch part, nds_line_buffers *buffers) {
    if (source->picked) {
        return read_picked(source, part, buffers);
    }
    const nds_view *view = &source->elements;
    int64_t first = part.first * source->inner + part.column;
    if (source->in_place) {
        return (nds_lines){.items = view->data + first * view->width,
                           .step = source->inner * view->width,
                           .columns = part.columns,
                           .type = type_of(view, source->use)};
    }
    return stage(source, nds_view_read(view, first, part.count * part.columns, buffers->raw), part,
                 buffers);
}
