/* A reducer says how items combine into a result, such as a count or the position of a minimum.
 * Items are visited in whatever order suits the memory and the threads, so its result must not
 * depend on that order. */
#ifndef NDS_REDUCER_H
#define NDS_REDUCER_H

#include "ndsift.h"
#include "runtime/compiler.h"

/* Partial results: what is known so far of consecutive results. To fold items into them is to
 * update them with those items. */
typedef struct {
    int64_t *values;
    int64_t *positions;
    int64_t *tiebreaks; /* what decides between equal values, before their positions do */
} nds_partials;

NDS_INLINE nds_partials nds_partials_from(nds_partials partials, int64_t first) {
    return (nds_partials){partials.values + first, partials.positions + first,
                          partials.tiebreaks + first};
}

/* Where a series of items stands among the reduced axes, flattened in C order. */
typedef struct {
    int64_t first;
    int64_t step; /* positive */
} nds_series;

/* Lanes of `length` contiguous items. Each has a result of its own, or with `shared` they all have
 * one, and `position_step` leads from one lane's series to the next. */
typedef struct {
    const char *items;
    int64_t length;
    int64_t count;
    int64_t step;
    bool shared;
    int64_t position_step;
} nds_lanes;

/* The most lanes that are folded at once. */
enum { NDS_ALONG_LANES = 256 };

typedef struct nds_reducer nds_reducer;
struct nds_reducer {
    int64_t initial_value;
    bool uses_positions;     /* positions start as INT64_MAX */
    bool uses_tiebreaks;     /* tiebreaks start as INT64_MAX too */
    bool reads_repeats_once; /* it needs only index 0 of a reduced axis that is broadcast */
    bool needs_native_order;
    bool is_quick;          /* it will skip most items, so threads would not pay */
    int64_t shortest_along; /* shorter lanes are better folded across */
    /* Folds each lane into its result. The series numbers the first lane's items. */
    void (*along)(nds_reducer *self, nds_partials results, const nds_lanes *lanes,
                  nds_series series);
    /* Folds item i of each line into result i. The series numbers the lines. */
    void (*across)(nds_reducer *self, nds_partials results, const char *items, int64_t n,
                   int64_t lines, int64_t line_step, nds_series series);
    /* Sets one result for each of `count` consecutive rows. `items` starts at offsets[0]. */
    void (*rows)(nds_reducer *self, nds_partials results, const char *items, const int64_t *offsets,
                 int64_t count);
    /* Folds results for other items into these. */
    void (*merge)(nds_partials results, nds_partials others, int64_t n);
    /* Returns the answers, once every item has been folded. */
    const int64_t *(*finish)(nds_reducer *self, nds_partials results, int64_t n);
};

/* Sets `n` results to what is known before any item is seen. */
NDS_INLINE void nds_start_partials(const nds_reducer *reducer, nds_partials results, int64_t n) {
    const int64_t value = reducer->initial_value;
    for (int64_t i = 0; i < n; i++) {
        results.values[i] = value;
        results.positions[i] = INT64_MAX;
    }
    for (int64_t i = 0; reducer->uses_tiebreaks && i < n; i++) {
        results.tiebreaks[i] = INT64_MAX;
    }
}

#endif
