/* The inner loops of the indexed writer in combine/. */
#ifndef NDS_SIMD_COMBINE_H
#define NDS_SIMD_COMBINE_H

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

/* How the cells of a batch lie, as judged by a sample. It decides only the speed. */
typedef enum { NDS_SCATTERED, NDS_NEAR, NDS_IN_RUNS } nds_spread;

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
    bool picks_repeat; /* so their rows are in the cache */
    bool prefetch;     /* the slots are unlikely to be in the cache */
    bool rarely_wins;  /* NDS_STEP_LOWEST will seldom change a slot */
    /* If not 0, value i goes to the copy of its slot that is (i % NDS_TABLE_COPIES) such steps on.
     * Only for single values without picks. */
    int64_t copy_step;
} nds_updates;

/* All arithmetic on floats is behind this table, so a compiler cannot move it across the caller's
 * change of floating-point mode. The cell -1 stands for a value that is left out. */
struct nds_combine_loops {
    void (*update)(const nds_updates *updates);
    /* The same with keys in place of the cells, for packed single values and slots, in a sum,
     * NDS_STEP_LOWEST or a copy of 8 bytes. Returns false at a key that is out of bounds. */
    bool (*update_by_keys)(const nds_updates *updates, const nds_raw_keys *keys);
    /* For cells or keys of `width` 4 or 8. */
    nds_spread (*spread_of)(const char *items, int64_t n, int64_t width, int64_t cell_bytes);

    /* Replaces each key that equals `ignore` by -1. Returns whether the others are in [0, bound).
     * With `as_bools`, any key but 0 first becomes 1. */
    bool (*mark_ignored)(int64_t *keys, int64_t n, bool as_bools, int64_t ignore, int64_t bound);
    /* The largest of `least` and the items that do not equal `ignore`. An unsigned item above
     * INT64_MAX counts as INT64_MAX. */
    int64_t (*largest)(const char *items, int64_t n, bool is_signed, int64_t width,
                       const int64_t *ignore, int64_t least);
    /* cells = cells * bound + coordinates. */
    void (*append_coordinate)(int64_t *cells, const int64_t *coordinates, int64_t n, int64_t bound);
    /* Cell i of line j becomes cell * scale + start + j * line_step + i * step. */
    void (*add_lane_starts)(int64_t *cells, int64_t lines, int64_t length, int64_t scale,
                            int64_t start, int64_t line_step, int64_t step);
    /* Writes first, first + step, and so on. */
    void (*count_from)(int64_t *out, int64_t n, int64_t first, int64_t step);
    /* Subtracts `first` from each cell, and flags those that are then in [0, count). */
    void (*flag_within)(uint8_t *flags, int64_t *cells, int64_t n, int64_t first, int64_t count);
    /* Writes the lowest and the highest cell, or INT64_MAX and -1 if all are left out. */
    void (*find_ends)(int64_t *ends, const int64_t *cells, int64_t n);
};

NDS_DECLARE_TOPIC(combine);

#endif
