/* The tables that hold partial results until they are merged: one for each chunk, and one for each
 * cut of a busy block. A block that has neither is finished by the thread that combines it. */
#ifndef NDS_COMBINE_PARTIALS_H
#define NDS_COMBINE_PARTIALS_H

#include "combine/cells.h"
#include "combine/chunks.h"

typedef struct {
    const nds_slab *slab;
    const nds_chunks *chunks;
    const nds_combiner *combiner;
    bool spaced; /* whether the chunks' tables should have gaps */
    char *memory;
    nds_range *cleared; /* of each chunk's table; NULL if they are cleared whole */
    char *tables;       /* NULL, or [chunks][copies] */
    int64_t table_step;
    int gap_shift;    /* for nds_spaced() */
    char *cut_tables; /* [chunks][all cuts] */
} nds_partials;

/* Whether a sample of the cells crowds into a few sets of the cache. It decides only the speed. */
bool nds_needs_gaps(const nds_slab *slab);

/* Allocates the tables of the cuts, and with `of_chunks` the others too. Those may be cleared
 * `lazily`. */
nds_status nds_allocate_partials(nds_partials *self, bool of_chunks, bool lazily);

/* The table from the cell `first` on, or NULL if there are none. */
NDS_INLINE char *nds_chunk_table(const nds_partials *self, int64_t chunk, int64_t first) {
    return self->tables ? self->tables + chunk * self->chunks->copies * self->table_step +
                              nds_spaced(first, self->gap_shift) * self->combiner->cell_bytes
                        : NULL;
}

NDS_INLINE nds_cell_block nds_cut_block(const nds_partials *self, const nds_busy_block *busy,
                                        int64_t chunk, int64_t cut, void *buffers) {
    int64_t cells = INT64_C(1) << self->chunks->shift, first = busy->block * cells;
    int64_t table = chunk * self->chunks->all_cuts + busy->before + cut;
    return (nds_cell_block){self->slab,
                            buffers,
                            first,
                            nds_min(cells, self->slab->cells - first),
                            self->cut_tables + table * cells * self->combiner->cell_bytes,
                            0,
                            NULL,
                            0};
}

/* Merges the tables in order and finishes their cells, if all has gone well so far. Frees them in
 * any case. */
nds_status nds_finish_partials(nds_partials *self, nds_status so_far);

#endif
