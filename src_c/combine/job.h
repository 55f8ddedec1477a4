/* A write, in the form that the writer's loops take.
 *
 * A *write* is one key with its row of values. A *cell* is the row of the target that a key names.
 * A row has several *columns* only where trailing axes share their key. Cells are numbered through
 * all lanes, in the order in which they lie in memory. A *table* is scratch with one *slot* for
 * each column of some cells, in which their values are combined before they reach the target. */
#ifndef NDS_COMBINE_JOB_H
#define NDS_COMBINE_JOB_H

#include "combine/keys.h"
#include "combine/write.h"
#include "runtime/atomic.h"
#include "simd/combine.h"

/* Rows of values up to this size are moved along with their keys. Wider ones stay where they are,
 * and are fetched by position. */
enum { NDS_WIDEST_MOVED = 16 };
/* Random writes within so many bytes need no prefetching. */
enum { NDS_CACHED_BYTES = 512 << 10 };
enum { NDS_NO_AXIS = -1 };

/* What values are turned into before a step takes them. */
typedef enum {
    NDS_FORM_NONE,
    NDS_FORM_AS_GIVEN,
    NDS_FORM_NATIVE,
    NDS_FORM_INT64,
    NDS_FORM_DOUBLE,
    NDS_FORM_RANK,     /* a key and a position */
    NDS_FORM_POSITION, /* negated, so that the last is the lowest; none may be left out */
} nds_value_form;

typedef struct {
    int64_t width; /* of a slot; 0 if the job cannot be done this way */
    nds_step step;
    nds_value_form form;
} nds_combiner;

/* An axis of the writes. */
typedef struct {
    int64_t extent;
    int64_t key_stride;
    int64_t value_stride;
    int64_t target_stride; /* of a lane axis */
    bool is_lane;
} nds_write_axis;

/* Only the two atomic fields change once the job is planned. */
typedef struct {
    const nds_write *write;
    nds_write_axis axes[NDS_MAX_DIMS];
    int ndim;
    int row_axes;  /* the axes from this one on are the columns */
    int64_t bound; /* cells in a lane */
    int64_t columns;
    int64_t parts; /* of an item: a complex number is summed as two columns */
    nds_kind value_kind, target_kind;
    int64_t value_width, target_width; /* of a column */
    bool packed_rows;                  /* each row of values is contiguous */
    nds_combiner in_target, in_table;
    bool fills_zeros;
    bool counted; /* a table also counts each cell's values */
    nds_ranking by;
    const nds_view *coordinates; /* NULL, or the views of several arrays of keys */

    nds_atomic bad_key;     /* set to 1 by any thread that meets one */
    nds_atomic first_empty; /* lowered by any thread that finishes such a cell */
} nds_job;

/* All the lanes of a job, or those at some indices of one lane axis. */
typedef struct {
    nds_job *job;
    nds_keys keys;
    nds_view key_view;
    nds_view values;     /* column by column */
    nds_view target;     /* column by column */
    nds_walk value_rows; /* from a write to its values */
    nds_walk cell_rows;  /* from a cell to its place in the target */
    nds_walk lanes;      /* from a write to the first cell of its lane, as NDS_DST */
    int64_t key_scale;   /* the cells from one key to the next */
    bool has_lanes;
    int64_t writes;
    int64_t cells;
} nds_slab;

/* Neither the target nor its items are empty. */
void nds_plan_job(nds_job *job, const nds_write *write);

/* With NDS_NO_AXIS, the slab is the whole job. */
void nds_cut_slab(nds_slab *slab, nds_job *job, int axis, int64_t first, int64_t extent);

/* Fills `cells` for up to NDS_BATCH writes. One that is left out gets -1. Returns
 * false, and tells the job, if a key is out of bounds. */
bool nds_read_cells(const nds_slab *slab, int64_t first, int64_t n, int64_t *cells);

/* The time that all of a slab takes, for nds_parallel_for(). */
int64_t nds_slab_cost(const nds_slab *slab);

NDS_INLINE bool nds_adds_reals(const nds_job *job) {
    return job->in_table.step == NDS_STEP_ADD_REAL || job->in_table.step == NDS_STEP_ADD_FLOAT;
}

/* Whether a table holds the position of each cell's winner, and not a total. */
NDS_INLINE bool nds_finds_winners(const nds_job *job) {
    return job->in_table.form == NDS_FORM_RANK || job->in_table.form == NDS_FORM_POSITION;
}

NDS_INLINE int64_t nds_row_bytes(const nds_job *job) {
    return job->write->values ? job->columns * job->value_width : 0;
}

NDS_INLINE int64_t nds_table_bytes(const nds_job *job, int64_t cells) {
    return cells * (job->columns * job->in_table.width + 8 * job->counted);
}

/* Whether the values are moved along with their keys. */
NDS_INLINE bool nds_moves_values(const nds_job *job, const nds_combiner *combiner) {
    return combiner->form != NDS_FORM_NONE && combiner->form != NDS_FORM_POSITION &&
           nds_row_bytes(job) <= NDS_WIDEST_MOVED;
}

/* Whether a write must remember its position once it has been moved. */
NDS_INLINE bool nds_needs_positions(const nds_job *job, const nds_combiner *combiner) {
    return combiner->form == NDS_FORM_RANK ||
           (combiner->form != NDS_FORM_NONE && !nds_moves_values(job, combiner));
}

#endif
