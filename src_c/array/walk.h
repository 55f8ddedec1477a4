/* The one iterator: it visits some axes in C order, keeping an offset for each of two operands. */
#ifndef NDS_WALK_H
#define NDS_WALK_H

#include "ndsift.h"
#include "runtime/compiler.h"

enum { NDS_SRC, NDS_DST };

typedef struct {
    int64_t extent;
    int64_t step[2];
} nds_dim;

/* Has at least one dimension. Axes that can be visited as one are merged. */
typedef struct {
    int ndim;
    int64_t size;
    nds_dim dims[NDS_MAX_DIMS];
} nds_walk;

/* `lines` runs of `length` positions: along the walk's last two dimensions, in order. */
typedef struct {
    int64_t offset[2];
    int64_t lines;
    int64_t length;
} nds_tile;

typedef struct {
    const nds_walk *walk;
    int64_t left;
    int64_t offset[2];
    int64_t index[NDS_MAX_DIMS];
} nds_cursor;

/* Starts a walk of one position. */
void nds_walk_init(nds_walk *walk);
/* Adds an axis inside the others. */
void nds_walk_push(nds_walk *walk, int64_t extent, int64_t src_step, int64_t dst_step);
/* A walk over some axes of one array, whose steps serve for both operands. */
void nds_walk_axes(nds_walk *walk, const nds_array *array, nds_axes axes);
/* Puts the smallest step of `operand` innermost, for work whose order does not matter. */
void nds_walk_sort(nds_walk *walk, int operand);
/* Rewrites positions so that, times the returned scale, they are source offsets. */
int64_t nds_walk_locate(const nds_walk *walk, int64_t *positions, int64_t n);
/* How many bytes of the source lie between the walk's ends. */
int64_t nds_walk_span(const nds_walk *walk);

/* Lists the axes from `first_axis` on that are not of length 1, widest stride first. They count
 * from `first_axis`. Returns how many. */
int nds_memory_order(const nds_array *array, int first_axis, int *order);

/* The product of a shape's extents. */
int64_t nds_shape_size(int ndim, const int64_t *shape);

NDS_INLINE nds_dim nds_walk_inner(const nds_walk *walk) {
    return walk->dims[walk->ndim - 1];
}

/* The source offset of one position. */
NDS_INLINE int64_t nds_walk_offset(const nds_walk *walk, int64_t position) {
    int64_t scale =
        walk->ndim == 1 ? walk->dims[0].step[NDS_SRC] : nds_walk_locate(walk, &position, 1);
    return position * scale;
}

/* The step between the lines of a tile. */
NDS_INLINE int64_t nds_walk_line_step(const nds_walk *walk, int operand) {
    return walk->ndim > 1 ? walk->dims[walk->ndim - 2].step[operand] : 0;
}

/* Prepares to visit positions [first, end). */
void nds_cursor_start(nds_cursor *cursor, const nds_walk *walk, int64_t first, int64_t end);
NDS_INLINE int64_t nds_left_in_line(const nds_cursor *cursor) {
    return nds_walk_inner(cursor->walk).extent - cursor->index[cursor->walk->ndim - 1];
}
/* Yields one line of at most `longest` positions; false at the end. */
bool nds_next_run(nds_cursor *cursor, int64_t longest, nds_tile *run);
/* Yields as many whole lines as it can, which keeps short lines cheap; false at the end. */
bool nds_next_tile(nds_cursor *cursor, nds_tile *tile);

#endif
