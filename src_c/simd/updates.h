/* What the inner loops of the indexed writer are asked to do. */
#ifndef NDS_SIMD_UPDATES_H
#define NDS_SIMD_UPDATES_H

#include "array/ahead.h"
#include "simd/cells.h"
#include "simd/reducers.h"
#include "simd/tiers/tiers.h"

/* How a value is combined with the slot that its index names. */
typedef enum {
    NDS_STEP_COPY,
    NDS_STEP_COUNT,       /* adds 1 to an int64, and reads no value */
    NDS_STEP_ADD_INTEGER, /* wraps */
    NDS_STEP_ADD_REAL,    /* the value is a float or a double, as the slot is */
    NDS_STEP_ADD_FLOAT,   /* the value is a float, and the slot a double */
    NDS_STEP_ADD_TOTAL,   /* the value is a double; a new NaN has the same bits on every CPU */
    NDS_STEP_ADD_SWAPPED, /* the same, where the slot is a double in the other byte order */
    NDS_STEP_ADD_TIMES,   /* of two nds_time_sum */
    NDS_STEP_LOWEST,      /* of two int64, or of two pairs of them by the first of each */
    NDS_STEP_KEEP_BEST,   /* of two items by a ranking; a tie keeps the slot */
} nds_step;

/* Values with a common cell would each wait for the store before them. Sums may therefore go round
 * so many copies of their table. */
enum { NDS_TABLE_COPIES = 8 };
enum { NDS_CELLS_AHEAD = 96, NDS_LONGEST_SHORT_ROW = 4 };

/* The caller's own keys, which are native, aligned, and 4 or 8 bytes wide. */
typedef struct {
    const char *data;
    int64_t width;
    bool from_end; /* a negative one counts from the end */
    int64_t bound;
    int64_t readable; /* so many keys are there, of which the later ones are for prefetching */
    /* The caller's values for these keys. Later ones are prefetched. */
    const char *values;
    int64_t value_width;
} nds_raw_keys;

/* Row i of the values is combined with the row of slots at `slots + cells[i] * cell_step`, in order
 * of i. It lies at `values + i * value_step`, or with `picks` at `values + picks[i] * value_step`.
 * Nothing need be aligned. */
typedef struct {
    nds_step step;
    int64_t width; /* of a slot */
    int64_t n;
    int64_t columns;
    char *slots;
    const int64_t *cells;
    int64_t cell_step;
    const char *values;
    const int64_t *picks;
    int64_t value_step;
    const nds_ranking *by;
    nds_spread spread;
    /* The slots are unlikely to be in the cache. For short rows, the caller has already prefetched
     * those of the first NDS_CELLS_AHEAD cells, and `later_cells` more cells follow the `n`. */
    bool prefetch;
    int64_t later_cells;
    nds_ahead *ahead; /* may be NULL */
    /* If not 0, value i goes to the copy of its slot that is (i % NDS_TABLE_COPIES) such steps on.
     * Only for single values without picks. */
    int64_t copy_step;
} nds_updates;

#endif
