/* Feeding a reducer with contiguous items. Its vectors run either along the reduced axes, over the
 * items of one result, or across the kept axes, with one result in each slot. */
#ifndef NDS_FOLD_H
#define NDS_FOLD_H

#include "array/walk.h"
#include "find/reducer.h"
#include "simd/extremum.h"

/* The most results in one fold whose items are staged. */
enum { NDS_STAGED_RESULTS = 256 };

typedef struct {
    nds_reducer *reducer;
    int64_t width;
    nds_walk kept;    /* offsets in the array and in the output */
    nds_walk reduced; /* offsets in the array, and positions */
    bool across;      /* vectors span results, not the items of one result */
    int64_t swap;     /* how many bytes to reverse at a time, or 0 */
    bool staged;      /* the items are copied to a buffer first, to pack them or swap their bytes */
} nds_fold_plan;

enum { NDS_FOLD_STAGING_BYTES = 16384, NDS_LONGEST_JOINED = 512 };

/* One thread's buffers, which are too large for a small stack. */
typedef struct {
    int64_t staging[NDS_FOLD_STAGING_BYTES / 8];
    int64_t joined[3][NDS_LONGEST_JOINED]; /* the partial results of lines that are read as one */
} nds_fold_buffers;

/* Whether the results are few, and their items so interleaved that many lines read as one. */
bool nds_lines_join(const nds_fold_plan *plan);

/* If each result reduces a small window of items, as in pooling, which nds_fold_windows() does
 * better, prepares it for that and returns how many results one call may take. Otherwise returns 0.
 */
int64_t nds_plan_windows(nds_fold_plan *plan);

/* Folds whole windows into a tile of results, which have seen no items yet. */
void nds_fold_windows(const nds_fold_plan *plan, nds_fold_buffers *buffers, nds_partials results,
                      char *data, nds_tile tile);

/* Folds reduced positions [first, end) into a run of `n` results, whose items start at `data`.
 * `results` can hold NDS_ACROSS_LENGTH. */
void nds_fold(const nds_fold_plan *plan, nds_fold_buffers *buffers, nds_partials results,
              char *data, int64_t n, int64_t first, int64_t end);

#endif
