/* Rows cut and padded to one width. Threads share out the items written. */
#include "array/check.h"
#include "array/copy.h"
#include "array/items.h"
#include "array/view.h"
#include "ragged/rows.h"

enum { WIDEST_WINDOW = 512, PIECE = 32, ROWS_AHEAD = 16 };

typedef struct {
    nds_view view;
    const volatile int64_t *starts; /* the caller's, so each is read once and then checked */
    const volatile int64_t *ends;
    int64_t rows;
    int64_t items;
    int64_t width; /* items in a row of the result */
    int64_t inner; /* elements in an item */
    int64_t item_bytes;
    const char *fill;
    bool fill_first;
    char *out;
    char filled[WIDEST_WINDOW];
} pad_job;

NDS_INLINE bool is_span(int64_t start, int64_t end, int64_t items) {
    return (uint64_t)end <= (uint64_t)items && (uint64_t)start <= (uint64_t)end;
}

static void fill_items(const pad_job *job, char *out, int64_t n) {
    int64_t element = job->view.width;
    if (n * job->item_bytes <= WIDEST_WINDOW) {
        nds_copy_item(out, job->filled, n * job->item_bytes);
    } else {
        nds_copy_grid((nds_grid){out, 0, element}, (nds_grid){(char *)job->fill, 0, 0}, 1,
                      n * job->inner, element);
    }
}

/* Writes places [first, end) of one row of the result. */
static bool pad_part(const pad_job *job, int64_t row, int64_t first, int64_t end) {
    int64_t start = job->starts[row], stop = job->ends[row];
    if (!is_span(start, stop, job->items)) {
        return false;
    }
    int64_t n = nds_min(stop - start, job->width),
            padding_before = job->fill_first ? job->width - n : 0;
    int64_t from = nds_clamp(padding_before, first, end),
            to = nds_clamp(padding_before + n, first, end);
    char *out = job->out + row * job->width * job->item_bytes;
    fill_items(job, out + first * job->item_bytes, from - first);
    if (to > from) {
        nds_copy_items(&job->view, job->inner, start + from - padding_before, to - from,
                       out + from * job->item_bytes);
    }
    fill_items(job, out + to * job->item_bytes, end - to);
    return true;
}

NDS_INLINE void copy_pieces(char *out, const char *source, int64_t bytes) {
    for (int64_t done = 0; done < bytes; done += PIECE) {
        memcpy(out + done, source + done, PIECE);
    }
}

/* Copies a whole window of items and one of fill, so that no branch depends on a row's length. What
 * comes next overwrites the excess. Returns the row at which it stopped. */
NDS_INLINE int64_t pad_by_windows(const pad_job *job, int64_t row, int64_t end, int64_t window) {
    const int64_t item_bytes = job->item_bytes, row_bytes = job->width * item_bytes;
    const int64_t width = job->width, items = job->items, last_row = job->rows - 1;
    const volatile int64_t *starts = job->starts, *ends = job->ends;
    const char *data = job->view.data;
    const bool fill_first = job->fill_first;
    for (char *out = job->out + row * row_bytes; row < end; row++, out += row_bytes) {
        uint64_t soon = (uint64_t)starts[nds_min(row + ROWS_AHEAD, last_row)];
        nds_prefetch_span(data, (int64_t)(soon * (uint64_t)item_bytes % (UINT64_C(1) << 62)),
                          nds_min(window, 2 * NDS_CACHE_LINE) + 1);
        int64_t start = starts[row], stop = ends[row];
        if (NDS_UNLIKELY(!is_span(start, stop, items) || (items - start) * item_bytes < window)) {
            break;
        }
        int64_t bytes = nds_min(stop - start, width) * item_bytes;
        if (fill_first) {
            copy_pieces(out, job->filled, window);
            copy_pieces(out + row_bytes - bytes, data + start * item_bytes, window);
        } else {
            copy_pieces(out, data + start * item_bytes, window);
            copy_pieces(out + bytes, job->filled, window);
        }
    }
    return row;
}

static int64_t pad_range(const void *context, nds_range range) {
    const pad_job *job = context;
    int64_t width = job->width, row_bytes = width * job->item_bytes;
    int64_t window = nds_ceil_div(nds_min(row_bytes, WIDEST_WINDOW), PIECE) * PIECE;
    /* Before this row, a window that overshoots its row still ends inside the range. */
    int64_t windows_end = job->view.contiguous && row_bytes <= WIDEST_WINDOW
                              ? (range.end * job->item_bytes - window) / row_bytes
                              : 0;
    for (int64_t row = range.first / width; row * width < range.end; row++) {
        if (row < windows_end && row * width >= range.first) {
            row = window == PIECE       ? pad_by_windows(job, row, windows_end, PIECE)
                  : window == 2 * PIECE ? pad_by_windows(job, row, windows_end, 2 * PIECE)
                                        : pad_by_windows(job, row, windows_end, window);
        }
        if (!pad_part(job, row, nds_max(range.first - row * width, 0),
                      nds_min(range.end - row * width, width))) {
            return row;
        }
    }
    return NDS_NO_FAULT;
}

nds_status nds_ragged_pad(const nds_array *values, const int64_t *starts, const int64_t *ends,
                          const void *fill, bool fill_first, const nds_array *out,
                          nds_fault *fault) {
    NDS_REQUIRE(nds_have_like_items(values, out),
                "values and out are not valid arrays of one item size");
    NDS_REQUIRE(values->ndim > 0 &&
                    nds_has_shape_of(out, values, (nds_axes){0, 1}, 2, out->shape) &&
                    nds_is_contiguous(out),
                "values has no axis, or out is not contiguous with the right shape");
    NDS_REQUIRE(fill && ((starts && ends) || out->shape[0] == 0), "starts, ends or fill is NULL");
    pad_job job;
    nds_view_init(&job.view, values);
    job.starts = starts, job.ends = ends;
    job.rows = out->shape[0], job.width = out->shape[1], job.items = values->shape[0];
    job.inner = nds_shape_size(values->ndim - 1, values->shape + 1);
    job.item_bytes = job.inner * values->itemsize;
    job.fill = fill, job.fill_first = fill_first, job.out = out->data;
    if (job.item_bytes == 0) {
        return NDS_OK;
    }
    if (values->itemsize <= WIDEST_WINDOW) {
        nds_copy_grid((nds_grid){job.filled, 0, values->itemsize}, (nds_grid){(char *)fill, 0, 0},
                      1, WIDEST_WINDOW / values->itemsize, values->itemsize);
    }
    return nds_report(nds_parallel_for(job.rows * job.width, 2 * job.item_bytes, pad_range, &job),
                      NDS_OUT_OF_BOUNDS, fault);
}
