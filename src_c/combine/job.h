/* A write, in the form that the writer's loops take.
 *
 * A *write* is one key with its row of values. A *cell* is the row of the target that a key names.
 * A row has several *columns* only where trailing axes share their key. Cells are numbered through
 * all lanes, in the order in which they lie in memory. */
#ifndef NDS_COMBINE_JOB_H
#define NDS_COMBINE_JOB_H

#include "combine/keys.h"
#include "combine/terms.h"
#include "runtime/atomic.h"

/* Random writes within so many bytes need no prefetching. */
enum { NDS_CACHED_BYTES = 512 << 10 };
enum { NDS_NO_AXIS = -1 };

/* An axis of the writes. */
typedef struct {
    int64_t extent;
    int64_t key_stride;
    int64_t strides[NDS_OPERANDS];
    int64_t target_stride; /* of a lane axis */
    bool is_lane;
} nds_write_axis;

/* Only the atomic fields change while threads work on the job. */
typedef struct {
    const nds_write *write;
    nds_write_axis axes[NDS_MAX_DIMS];
    int ndim;
    int row_axes;  /* the axes from this one on are the columns */
    int64_t bound; /* cells in a lane */
    nds_row_type row;
    int64_t target_width; /* of a column */
    bool packed_rows;     /* each row of values is contiguous */
    nds_combiner in_target, in_table;
    const nds_view *coordinates; /* NULL, or the views of several arrays of keys */
    bool dry_run;                /* only looks for a sum of times that does not fit */

    /* Any thread sets these to 1: for a bad key, and for a value whose rank is NDS_UNSET. */
    nds_atomic bad_key, looks_unset;
    /* Any thread that finishes such a cell lowers these. */
    nds_atomic first_empty, first_overflow;
} nds_job;

/* All the lanes of a job, or those at some indices of one lane axis. */
typedef struct {
    nds_job *job;
    nds_keys keys;
    nds_view key_view;
    nds_view operands[NDS_OPERANDS]; /* column by column; a row has one weight */
    nds_view target;                 /* column by column */
    nds_view value_rows;             /* each of which is one item, if they are packed */
    nds_walk cell_rows;              /* from a cell to its place in the target */
    nds_walk lanes;                  /* from a write to the first cell of its lane, as NDS_DST */
    int64_t key_scale;               /* the cells from one key to the next */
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

/* Returns `n` whole rows of an operand, which are in `buffer` unless they were contiguous. */
const char *nds_read_rows(const nds_slab *slab, int operand, int64_t first, int64_t n,
                          void *buffer);

/* For the ways that write as they read. In place, it checks all the keys first. Returns false, and
 * tells the job, if one is bad. */
bool nds_may_start(const nds_slab *slab);

/* The time that all of a slab takes, for nds_parallel_for(). */
int64_t nds_slab_cost(const nds_slab *slab);

/* The way to combine where there is no need for partial tables. */
NDS_INLINE const nds_combiner *nds_usual_combiner(const nds_job *job) {
    return job->in_target.count ? &job->in_target : &job->in_table;
}

NDS_INLINE int64_t nds_columns_of(const nds_job *job, int operand) {
    return operand == NDS_WEIGHTS ? 1 : job->row.columns;
}

#endif
