/* What is kept for each cell while its values are combined.
 *
 * Every reduction follows from one or two *terms*, such as a sum and a count, and reductions that
 * need the same term share it. A term has a *slot* for each column, or one for the whole row. A
 * *table* is scratch that holds the slots of some cells, with all those of a cell together. */
#ifndef NDS_COMBINE_TERMS_H
#define NDS_COMBINE_TERMS_H

#include "combine/write.h"
#include "simd/combine.h"
#include "simd/joined.h"
#include "simd/terms.h"

/* Rows up to this size are moved along with their keys. Wider ones stay where they are, and are
 * fetched by position. */
enum { NDS_WIDEST_MOVED = 16 };

typedef enum {
    NDS_TERM_REALS, /* of the values times their weights, as is the sum of integers */
    NDS_TERM_WEIGHTS,
    NDS_TERM_INTEGERS,
    NDS_TERM_COUNT,
    NDS_TERM_TIMES,
    /* In a table, the rest are searches for the lowest word, which tells where the winner lies. */
    NDS_TERM_MIN,
    NDS_TERM_MAX,
    NDS_TERM_FIRST,
    NDS_TERM_LAST,
    NDS_TERM_KINDS,
} nds_term_kind;

typedef struct {
    nds_term_kind kind;
    nds_step step;
    nds_step merge;   /* the step that takes another slot */
    bool takes_items; /* the step takes the values as they are */
    int64_t width;    /* of a slot */
    int64_t parts;    /* of a slot: a complex number takes two steps */
    int64_t columns;
    int64_t offset; /* within a cell of a table */
    int64_t start;  /* what each word of a slot holds at first */
} nds_term;

/* One way to combine a write's values: in a table, or straight in the target. */
typedef struct {
    int count; /* 0 if the write cannot be done this way */
    nds_term terms[NDS_TERM_KINDS];
    /* Bit t: term t is one of an nds_joined, which has so many slots with its padding. */
    unsigned joined;
    int joined_slots;
    int64_t cell_bytes;
    int64_t row_bytes[NDS_OPERANDS]; /* 0 for one that is not read */
    bool moves_rows;
    bool needs_positions; /* of the writes, once they have been moved */
} nds_combiner;

/* The values as the writer sees them. */
typedef struct {
    nds_kind kind; /* NDS_OPAQUE if they are only copied */
    int64_t width;
    int64_t columns;
    bool skips; /* some may be passed over */
    nds_rank_layout layout;
    nds_ranking by[2]; /* for minima, and for maxima */
} nds_row_type;

nds_row_type nds_row_type_of(const nds_write *write, int64_t width, int64_t columns);
void nds_plan_in_table(nds_combiner *self, const nds_write *write, const nds_row_type *row);
void nds_plan_in_target(nds_combiner *self, const nds_write *write, const nds_row_type *row);

/* The term that a result follows from. A mean also needs its divisor. */
nds_term_kind nds_term_for(const nds_group_result *result);

/* NULL if there is none. */
const nds_term *nds_find_term(const nds_combiner *self, nds_term_kind kind);

NDS_INLINE bool nds_is_search(nds_term_kind kind) {
    return kind >= NDS_TERM_MIN;
}

NDS_INLINE bool nds_is_ranked(nds_term_kind kind) {
    return kind == NDS_TERM_MIN || kind == NDS_TERM_MAX;
}

/* The numbers in an item. */
NDS_INLINE int64_t nds_parts_of(nds_kind kind) {
    return kind == NDS_COMPLEX ? 2 : 1;
}

#endif
