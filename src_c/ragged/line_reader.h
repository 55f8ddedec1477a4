/* Reading the items of rows as lines for simd/lines.h. They are an array's own, or those that some
 * indices pick from it, each times its weight. They are read in place where their type and layout
 * allow, and otherwise converted in a buffer. */
#ifndef NDS_LINE_READER_H
#define NDS_LINE_READER_H

#include "array/view.h"
#include "runtime/atomic.h"
#include "simd/lines.h"

/* The elements that a buffer holds. */
enum { NDS_STAGED = 2048 };

/* What the elements are wanted as. A search wants their bits. */
typedef enum { NDS_AS_REALS, NDS_AS_INTEGERS, NDS_AS_BITS } nds_element_use;

typedef struct {
    nds_view elements; /* of all items, or with indices of the first one */
    int64_t inner;     /* elements in an item */
    nds_element_use use;
    bool in_place;
    bool picked, weighted;
    /* The rest is only for items that are picked. */
    nds_view indices, weights;
    bool raw; /* whether their types suit an nds_raw_picks */
    int64_t item_count, item_step, ahead;
    nds_atomic first_bad; /* Any thread lowers it. The first item then stands in for a bad one. */
} nds_line_source;

/* Some elements of consecutive items. */
typedef struct {
    int64_t first;
    int64_t count;
    int64_t column;
    int64_t columns;
} nds_patch;

/* One thread's buffers, which are too large for a small stack. */
typedef struct {
    int64_t raw[NDS_STAGED];
    nds_total converted[NDS_STAGED];
    int64_t picks[NDS_BATCH];
    int64_t raw_weights[NDS_BATCH];
    nds_total weights[NDS_BATCH];
} nds_line_buffers;

/* With `flat`, each element of `values` is an item. `indices` and `weights` may be NULL. */
void nds_line_source_init(nds_line_source *source, const nds_array *values, bool flat,
                          const nds_array *indices, const nds_array *weights, nds_element_use use);

/* What reading `columns` elements of one item costs, for nds_parallel_for(). */
int64_t nds_line_cost(const nds_line_source *source, int64_t columns);

/* The most lines of so many columns that one read can give. */
int64_t nds_lines_at_once(const nds_line_source *source, int64_t columns);

/* The most lines that one read can pick. */
enum { NDS_MOST_PICKS = NDS_BATCH - NDS_MOST_LINES_AHEAD };

/* Picked lines where they lie, as they are. `picks` has room for NDS_BATCH. */
nds_lines nds_pick_lines(nds_line_source *source, nds_patch part, int64_t *picks);

/* Lines of one element come packed and already weighed, as `sum_rows` takes them. */
nds_lines nds_read_lines(nds_line_source *source, nds_patch part, nds_line_buffers *buffers);

/* Adds up `count` rows of `length` picks in one pass, if they are raw and lie as a grid. It returns
 * false otherwise, and for an index that is bad or counts from the end. */
bool nds_sum_raw_rows(const nds_line_source *source, int64_t first_row, int64_t length,
                      int64_t count, nds_total *totals);

#endif
