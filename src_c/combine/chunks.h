/* Cutting a slab's writes into chunks, whose partial results are merged in order.
 *
 * This decides the last bits of a sum of floats: a cell's values within a chunk are added in order,
 * and then the chunks' sums are. So where floats are added, the plan looks only at the shapes and
 * the keys, and never at the team, the layout or the other reductions. */
#ifndef NDS_COMBINE_CHUNKS_H
#define NDS_COMBINE_CHUNKS_H

#include "combine/job.h"
#include "runtime/body.h"

/* So many chunks keep a large team busy by themselves. */
enum { NDS_ENOUGH_CHUNKS = 8 };
enum { NDS_MOST_BLOCK_BITS = 10, NDS_MOST_BUSY_BLOCKS = 32 };

/* A block of cells that gets so many of the writes that one thread must not do them all. For its
 * cells, each chunk is cut again. */
typedef struct {
    int64_t block;
    int64_t cuts;   /* of each chunk: a power of two */
    int64_t before; /* the cuts of the busy blocks before it */
} nds_busy_block;

typedef struct {
    int64_t count;
    int64_t together; /* a chunk is a multiple of so many writes */
    int64_t copies;   /* of each chunk's table: 1 or NDS_TABLE_COPIES */
    int shift;        /* from a cell to its block, if some are busy */
    int busy_count;
    nds_busy_block busy[NDS_MOST_BUSY_BLOCKS];
    int64_t all_cuts, most_cuts;
} nds_chunks;

void nds_plan_chunks(nds_chunks *self, const nds_slab *slab, int team);

/* NULL unless the block is busy. */
const nds_busy_block *nds_find_busy_block(const nds_chunks *self, int64_t block);

/* Part i of so many. A boundary between parts is also one between twice as many. */
NDS_INLINE nds_range nds_part_of(nds_range whole, int64_t i, int64_t parts) {
    int64_t each = (whole.end - whole.first) / parts, rest = (whole.end - whole.first) % parts;
    return (nds_range){whole.first + each * i + rest * i / parts,
                       whole.first + each * (i + 1) + rest * (i + 1) / parts, NULL};
}

NDS_INLINE nds_range nds_writes_of(const nds_chunks *self, const nds_slab *slab, int64_t chunk) {
    nds_range part =
        nds_part_of((nds_range){0, slab->writes / self->together, NULL}, chunk, self->count);
    return (nds_range){part.first * self->together, part.end * self->together, NULL};
}

#endif
