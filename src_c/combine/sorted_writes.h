/* A stable partition of some writes by block of cells. Each *run* of the writes is sorted by
 * itself, by a counting sort that stays in the cache. A block then reads its part of each run in
 * turn. A run whose keys are in order already, or nearly so, is left where it is. */
#ifndef NDS_COMBINE_SORTED_WRITES_H
#define NDS_COMBINE_SORTED_WRITES_H

#include "combine/block.h"
#include "runtime/body.h"

enum { NDS_LONGEST_RUN = 1 << 15 };

typedef struct nds_run_outline nds_run_outline;

/* The thread that sorts a run writes its part of the arrays. After that they are only read. */
typedef struct {
    const nds_slab *slab;
    const nds_combiner *combiner;
    int shift; /* from a cell to its block, which is at most 32 */
    int64_t blocks;
    int64_t runs; /* that are sorted at once */

    /* `whole` is cut into `rounds` times `runs` runs. Those of one round are held. */
    nds_range whole;
    int64_t rounds, round;

    nds_run_outline *outlines;
    uint16_t *starts;         /* [runs][blocks + 1] */
    char *cells;              /* within their block, in 2 bytes or 4 */
    uint16_t *positions;      /* within their run; NULL if nothing needs them */
    char *rows[NDS_OPERANDS]; /* NULL unless they are moved */
} nds_sorted_writes;

/* The bytes that a sorted write takes, once `combiner` and `shift` are set. */
int64_t nds_sorted_bytes(const nds_sorted_writes *self);

/* Makes room for so many writes, once the first five fields are set and the rest are zero. */
nds_status nds_allocate_sorted(nds_sorted_writes *self, int64_t writes);
void nds_free_sorted(nds_sorted_writes *self);

/* Sorts the present round, and tells the job if a key is bad. */
nds_status nds_sort_round(const nds_sorted_writes *self);

/* Some runs of the present round. */
typedef struct {
    const nds_sorted_writes *sorted;
    int64_t first, end;
} nds_runs;

/* A source of batches, whose context is an nds_runs. */
void nds_read_runs(const void *context, const nds_cell_block *block, nds_visitor visit);

#endif
