/* The items of one long lane, of which runs are copied out and in. */
#ifndef NDS_SHUFFLE_LANE_H
#define NDS_SHUFFLE_LANE_H

#include "array/copy.h"
#include "array/view.h"

/* Items lie `step` bytes apart, unless there is a `view`, and then `step` is 0. That is for a lane
 * that runs through several axes, such as all of a matrix in Fortran order. */
typedef struct {
    char *data;
    int64_t step;
    const nds_view *view;
    char *staging; /* with a view: NDS_STAGED_RUN bytes for each chunk of the sort */
} nds_lane;

enum { NDS_STAGED_RUN = 768 << 10 };

/* For a lane with no view. */
NDS_INLINE nds_grid nds_items_from(nds_lane lane, int64_t position) {
    return (nds_grid){lane.data + position * lane.step, 0, lane.step};
}

NDS_INLINE void nds_read_lane(char *to, nds_lane lane, int64_t first, int64_t n, int64_t width) {
    if (lane.view) {
        nds_view_copy(lane.view, first, n, to);
    } else {
        nds_copy_grid((nds_grid){to, 0, width}, nds_items_from(lane, first), 1, n, width);
    }
}

NDS_INLINE void nds_write_lane(nds_lane lane, int64_t first, char *from, int64_t n, int64_t width) {
    if (lane.view) {
        nds_view_commit(lane.view, 0, first, n, from);
    } else {
        nds_copy_grid(nds_items_from(lane, first), (nds_grid){from, 0, width}, 1, n, width);
    }
}

#endif
