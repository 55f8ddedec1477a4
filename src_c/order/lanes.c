#include "order/lanes.h"

#include "simd/copy.h"

enum { FEW_LANES = 16, WORTH_TRANSPOSING = 8 };

/* Short lanes are taken many at a time, so the innermost of their dimensions must be long. */
static void put_long_dimension_inside(nds_walk *lanes) {
    int inner = lanes->ndim - 1, best = inner;
    for (int d = inner - 1; d >= 0 && lanes->dims[best].extent < FEW_LANES; d--) {
        best = lanes->dims[d].extent > lanes->dims[best].extent ? d : best;
    }
    nds_dim chosen = lanes->dims[best];
    lanes->dims[best] = lanes->dims[inner];
    lanes->dims[inner] = chosen;
}

void nds_lanes_job_init(nds_lanes_job *job, const nds_array *array, uint64_t axes, int64_t k,
                        bool largest, char *values, char *indices) {
    int64_t result_steps[NDS_MAX_DIMS], step = 1;
    int lowest = axes ? nds_lowest_bit(axes) : 0;
    job->result_step = 1;
    for (int axis = array->ndim - 1; axis >= 0; axis--) {
        result_steps[axis] = step;
        job->result_step = axis == lowest ? step : job->result_step;
        step *= !(axes >> axis & 1) ? array->shape[axis] : axis == lowest ? k : 1;
    }
    nds_walk_init(&job->lanes);
    nds_walk_init(&job->items);
    for (int axis = 0; axis < array->ndim; axis++) {
        bool within = axes >> axis & 1;
        nds_walk_push(within ? &job->items : &job->lanes, array->shape[axis], array->strides[axis],
                      within ? 0 : result_steps[axis]);
    }
    nds_walk_sort(&job->lanes, NDS_SRC);
    if (job->items.size <= NDS_FEW_KEYS) {
        put_long_dimension_inside(&job->lanes);
    }
    job->keying = nds_keying_for(array, largest, job->items.size);
    job->data = array->data;
    job->k = k;
    job->values = values;
    job->indices = indices;
    job->threaded = true;
}

static void transpose(nds_grid dst, nds_grid src, int64_t lines, int64_t length, int64_t width) {
    int64_t done = NDS_SIMD(copy)->transpose(dst, src, lines, length, width);
    if (done < length) {
        dst.data += done * width, src.data += done * src.step;
        nds_copy_grid(dst, src, lines, length - done, width);
    }
}

/* nds_copy_grid(), but quicker where it transposes. */
static void copy_tile(nds_grid dst, nds_grid src, int64_t lines, int64_t length, int64_t width) {
    bool gathers = width <= 8 && dst.step == width && src.line_step == width;
    bool spreads = width <= 8 && src.step == width && dst.line_step == width;
    if (dst.line_step == width && src.line_step == width) {
        nds_copy_grid(nds_transposed(dst), nds_transposed(src), length, lines, width);
    } else if (gathers && src.step != width && length >= WORTH_TRANSPOSING && lines > 1) {
        transpose(dst, src, lines, length, width);
    } else if (spreads && dst.step != width && lines >= WORTH_TRANSPOSING) {
        transpose(nds_transposed(dst), nds_transposed(src), length, lines, width);
    } else if (lines >= WORTH_TRANSPOSING &&
               (dst.line_step == width || nds_abs(src.line_step) < nds_abs(src.step))) {
        nds_copy_grid(nds_transposed(dst), nds_transposed(src), length, lines, width);
    } else {
        nds_copy_grid(dst, src, lines, length, width);
    }
}

void nds_read_lanes(const nds_lanes_job *job, nds_grid tile, char *lane, int64_t count,
                    int64_t first, int64_t n) {
    int64_t lane_step = nds_walk_inner(&job->lanes).step[NDS_SRC];
    int64_t line_step = nds_walk_line_step(&job->items, NDS_SRC);
    int64_t width = job->keying.width;
    int64_t step = nds_walk_inner(&job->items).step[NDS_SRC];
    bool together = nds_lanes_are_interleaved(job);
    nds_cursor cursor;
    nds_cursor_start(&cursor, &job->items, first, first + n);
    for (nds_tile some; nds_next_tile(&cursor, &some);) {
        char *from = lane + some.offset[NDS_SRC];
        int64_t line_bytes = some.length * tile.step;
        /* Of the three dimensions, the one that is looped over here should be short. */
        if (some.lines <= count || (together && count * some.length >= NDS_FEW_KEYS)) {
            for (int64_t line = 0; line < some.lines; line++) {
                copy_tile((nds_grid){tile.data + line * line_bytes, tile.line_step, tile.step},
                          (nds_grid){from + line * line_step, lane_step, step}, count, some.length,
                          width);
            }
        } else {
            for (int64_t i = 0; i < count; i++) {
                copy_tile((nds_grid){tile.data + i * tile.line_step, line_bytes, tile.step},
                          (nds_grid){from + i * lane_step, line_step, step}, some.lines,
                          some.length, width);
            }
        }
        tile.data += some.lines * line_bytes;
    }
}

void nds_write_lanes(const nds_lanes_job *job, char *out, nds_tile run, nds_grid results,
                     int64_t width) {
    nds_grid to = {out + run.offset[NDS_DST] * width,
                   nds_walk_inner(&job->lanes).step[NDS_DST] * width, job->result_step * width};
    copy_tile(to, results, run.length, job->k, width);
}

nds_status nds_for_lanes(const nds_lanes_job *job, int64_t count, int64_t cost,
                         int64_t scratch_bytes, nds_body body, const void *context) {
    return nds_parallel_for_with_scratch(count, job->threaded ? cost : 0, scratch_bytes, body,
                                         context);
}
