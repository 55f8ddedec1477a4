/* Puts slices in a known order, in place and on all threads, by following the order's cycles.
 *
 * The position p is to get the slice at sources[p]. A *path* is a list of positions, each the
 * source of the one before. To *rotate* a path, a thread copies out the first slice, moves each of
 * the others back one place, and copies the first into the last place. That finishes every position
 * but the last. Only one slice is outside the array at any moment, and only its place is ever half
 * written, so a killed process loses at most one slice for each thread.
 *
 * A random order has a few huge cycles. To share them out, every position that is a multiple of a
 * spacing starts a *segment*, which runs until the next such position in its cycle, as in list
 * ranking by sampling (Helman and JaJa, 1999). Threads rotate the segments. Afterwards one thread
 * follows the cycles that are left: those among the segments' last positions, and the few that were
 * too short to contain a segment's start. */
#ifndef NDS_CYCLES_H
#define NDS_CYCLES_H

#include "select/transfer.h"
#include "shuffle/target.h"

/* All the scratch for lanes of one shape, so that no lane can fail halfway. */
typedef struct {
    int spacing_bits;
    int64_t segments;
    int64_t units;       /* of parallel work, each a range of segments */
    int64_t held_stride; /* in bytes */
    char *held;          /* [unit]: the slice that is outside the array */
    int64_t *last;       /* [segment]: its last position, written by its unit */
    int64_t *next;       /* [segment]: the one that follows it in its cycle, likewise */
    /* A bit for each position. Every cycle without a segment has at least one whose bit is set. */
    uint64_t *candidates;
} nds_cycles;

/* How many threads would share the work on this transfer, whose source is its destination. */
int nds_cycles_team(const nds_transfer *transfer);

nds_status nds_cycles_init(nds_cycles *cycles, const nds_transfer *transfer);
void nds_cycles_free(nds_cycles *cycles);

/* Moves the `fields` of each slice. `sources` holds integers of `index_width` 4 or 8, and is
 * overwritten. A caller that knows a position in each cycle can fill in `candidates` first. */
void nds_follow_cycles(const nds_cycles *cycles, const nds_transfer *transfer, nds_fields fields,
                       char *sources, int64_t index_width, bool has_candidates);

#endif
