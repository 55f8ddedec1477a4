#include "combine/terms.h"

#include <string.h>

#include "array/walk.h"

static bool gives_positions(nds_reduction reduction) {
    return reduction == NDS_ARGMIN || reduction == NDS_ARGMAX;
}

nds_row_type nds_row_type_of(const nds_write *write, int64_t width, int64_t columns) {
    const nds_array *values = write->operands[NDS_VALUES];
    nds_kind kind = values && !write->copies ? values->kind : NDS_OPAQUE;
    bool has_nans =
        kind == NDS_FLOAT || kind == NDS_BFLOAT || kind == NDS_COMPLEX || kind == NDS_TIME;
    nds_row_type row = {.kind = kind,
                        .width = width,
                        .columns = columns,
                        .skips = write->operands[NDS_VALID] || (write->skip_nan && has_nans),
                        .layout = NDS_RANK_PAIR};
    if (kind == NDS_OPAQUE || kind == NDS_COMPLEX) {
        return row;
    }
    row.by[0] = nds_ranking_for(kind, width, 0);
    row.by[1] = nds_ranking_for(kind, width, NDS_MAXIMUM);
    bool positions = write->keeps_positions;
    for (int i = 0; i < write->result_count; i++) {
        positions |= gives_positions(write->results[i].reduction);
    }
    int64_t size = nds_shape_size(values->ndim, values->shape);
    if (width <= 4 && size < UINT32_MAX) {
        row.layout = NDS_RANK_PACKED;
    } else if (width == 8 && kind == NDS_FLOAT && !positions && size < NDS_TAGGED_POSITIONS) {
        row.layout = NDS_RANK_TAGGED;
    } else if (width == 8 && (kind == NDS_INT || kind == NDS_TIME) && !positions) {
        row.layout = NDS_RANK_KEY; /* Unsigned, the highest key would be a common 0. */
    }
    return row;
}

nds_term_kind nds_term_for(const nds_group_result *result) {
    switch (result->reduction) {
    case NDS_LAST: return NDS_TERM_LAST;
    case NDS_FIRST: return NDS_TERM_FIRST;
    case NDS_COUNT: return NDS_TERM_COUNT;
    case NDS_MIN:
    case NDS_ARGMIN: return NDS_TERM_MIN;
    case NDS_MAX:
    case NDS_ARGMAX: return NDS_TERM_MAX;
    default: break;
    }
    switch (result->out->kind) {
    case NDS_BOOL: return NDS_TERM_MAX; /* a sum of bools is their maximum */
    case NDS_INT:
    case NDS_UINT: return NDS_TERM_INTEGERS;
    case NDS_TIME: return NDS_TERM_TIMES;
    default: return NDS_TERM_REALS;
    }
}

const nds_term *nds_find_term(const nds_combiner *self, nds_term_kind kind) {
    for (int t = 0; t < self->count; t++) {
        if (self->terms[t].kind == kind) {
            return &self->terms[t];
        }
    }
    return NULL;
}

static bool fills_zeros(const nds_group_result *result) {
    const char *item = result->empty;
    return !item ||
           (item[0] == 0 && memcmp(item, item + 1, (size_t)(result->out->itemsize - 1)) == 0);
}

/* Bit k stands for the term of kind k. */
static unsigned terms_of(const nds_write *write, const nds_group_result *result) {
    nds_term_kind kind = nds_term_for(result);
    bool mean = result->reduction == NDS_MEAN, weighted = write->operands[NDS_WEIGHTS];
    if (nds_is_search(kind)) {
        return 1u << kind;
    }
    bool counts = mean ? !weighted || result->empty : !fills_zeros(result);
    return 1u << kind | (unsigned)counts << NDS_TERM_COUNT |
           (unsigned)(mean && weighted) << NDS_TERM_WEIGHTS;
}

static nds_term table_term(nds_term_kind kind, const nds_write *write, const nds_row_type *row) {
    bool plain = !row->skips && !write->operands[NDS_WEIGHTS];
    /* Every column of a row gets the same writes, unless some values are passed over. */
    nds_term term = {.kind = kind, .width = 8, .parts = 1};
    term.columns = row->skips ? row->columns : 1;
    term.step = term.merge = nds_is_search(kind) ? NDS_STEP_LOWEST : NDS_STEP_ADD_INTEGER;
    term.start = nds_is_search(kind) ? NDS_UNSET : 0;
    switch (kind) {
    case NDS_TERM_REALS:
        term.columns = row->columns;
        term.parts = nds_parts_of(row->kind);
        term.width = 8 * term.parts;
        term.takes_items =
            plain && (row->kind == NDS_COMPLEX || (row->kind == NDS_FLOAT && row->width > 2));
        term.merge = NDS_STEP_ADD_REAL;
        term.step = term.takes_items && row->width < term.width ? NDS_STEP_ADD_FLOAT : term.merge;
        term.start = write->in_place ? NDS_NEGATIVE_ZERO : 0;
        break;
    case NDS_TERM_WEIGHTS: term.step = term.merge = NDS_STEP_ADD_REAL; break;
    case NDS_TERM_INTEGERS:
        term.columns = row->columns;
        term.takes_items = plain && row->width == 8;
        break;
    case NDS_TERM_COUNT: term.step = row->skips ? term.merge : NDS_STEP_COUNT; break;
    case NDS_TERM_TIMES:
        term.columns = row->columns;
        term.width = sizeof(nds_time_sum);
        term.step = term.merge = NDS_STEP_ADD_TIMES;
        break;
    case NDS_TERM_MIN:
    case NDS_TERM_MAX:
        term.columns = row->columns;
        term.width = row->layout == NDS_RANK_PAIR ? 16 : 8;
        break;
    case NDS_TERM_LAST: term.step = row->skips ? term.merge : NDS_STEP_COPY; break;
    default: break;
    }
    return term;
}

/* The slots of joined terms come first in a cell. */
static void lay_out(nds_combiner *self, int64_t columns) {
    self->joined = 0;
    self->joined_slots = 0;
    for (int t = 0; t < self->count && columns == 1; t++) {
        if (self->terms[t].width == 8) {
            self->joined |= 1u << t;
            self->terms[t].offset = 8 * self->joined_slots++;
        }
    }
    bool joins = self->joined_slots > 1 && NDS_SIMD(joined)->update;
    self->joined = joins ? self->joined : 0;
    self->joined_slots = joins ? 1 << nds_ceil_log2((uint64_t)self->joined_slots) : 0;
    self->cell_bytes = 8 * self->joined_slots;
    for (int t = 0; t < self->count; t++) {
        nds_term *term = &self->terms[t];
        if (!(self->joined >> t & 1)) {
            term->offset = self->cell_bytes;
            self->cell_bytes += term->columns * term->width;
        }
    }
}

static void list_reads(nds_combiner *self, const nds_write *write, const nds_row_type *row) {
    bool reads_values = write->skip_nan && row->skips, searches = false;
    for (int t = 0; t < self->count; t++) {
        const nds_term *term = &self->terms[t];
        reads_values |=
            term->takes_items || (term->kind != NDS_TERM_COUNT && term->kind < NDS_TERM_FIRST);
        searches |= nds_is_search(term->kind) && !term->takes_items;
    }
    const nds_array *weights = write->operands[NDS_WEIGHTS];
    self->row_bytes[NDS_VALUES] = reads_values ? row->columns * row->width : 0;
    self->row_bytes[NDS_WEIGHTS] = weights ? weights->itemsize : 0;
    self->row_bytes[NDS_VALID] = write->operands[NDS_VALID] ? row->columns : 0;
    self->moves_rows =
        nds_max(self->row_bytes[NDS_VALUES], self->row_bytes[NDS_VALID]) <= NDS_WIDEST_MOVED;
    self->needs_positions = searches || !self->moves_rows;
}

void nds_plan_in_table(nds_combiner *self, const nds_write *write, const nds_row_type *row) {
    unsigned wanted = 0;
    for (int i = 0; i < write->result_count && !write->ordered; i++) {
        wanted |= terms_of(write, &write->results[i]);
    }
    for (self->count = 0; wanted; wanted &= wanted - 1) {
        self->terms[self->count++] = table_term((nds_term_kind)nds_lowest_bit(wanted), write, row);
    }
    lay_out(self, row->columns);
    list_reads(self, write, row);
}

/* Returns false if the target cannot hold what a table would. */
static bool choose_target_step(nds_term *term, const nds_write *write, const nds_row_type *row) {
    const nds_array *target = write->results->out;
    if (write->copies || write->ordered) {
        term->step = write->copies ? NDS_STEP_COPY : NDS_STEP_ADD_REAL;
        return true;
    }
    if (write->result_count > 1 || (target->swapped && term->kind != NDS_TERM_REALS) ||
        row->skips || terms_of(write, write->results) != 1u << term->kind) {
        return false;
    }
    switch (term->kind) {
    case NDS_TERM_COUNT:
        term->step = NDS_STEP_COUNT;
        term->takes_items = false;
        return row->columns == 1 && fills_zeros(write->results);
    case NDS_TERM_INTEGERS:
        term->step = NDS_STEP_ADD_INTEGER;
        term->takes_items =
            row->width == term->width && row->kind != NDS_BOOL && !write->operands[NDS_WEIGHTS];
        return term->takes_items || term->width == 8;
    case NDS_TERM_REALS:
        /* A table would add in another order, so the byte order must not make the choice. */
        term->step = target->swapped ? NDS_STEP_ADD_SWAPPED : NDS_STEP_ADD_TOTAL;
        term->parts = nds_parts_of(row->kind);
        term->takes_items = row->kind == target->kind && row->width == term->width;
        return write->in_place && term->width == 8 * term->parts;
    case NDS_TERM_MIN:
    case NDS_TERM_MAX: term->step = NDS_STEP_KEEP_BEST; return write->in_place;
    default: return false;
    }
}

void nds_plan_in_target(nds_combiner *self, const nds_write *write, const nds_row_type *row) {
    *self->terms = (nds_term){.kind = nds_term_for(write->results),
                              .takes_items = true,
                              .width = write->copies ? row->width : write->results->out->itemsize,
                              .parts = 1,
                              .columns = row->columns};
    self->joined = 0;
    self->count = choose_target_step(self->terms, write, row);
    self->cell_bytes = row->columns * self->terms->width;
    list_reads(self, write, row);
}
