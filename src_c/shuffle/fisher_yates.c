#include "shuffle/fisher_yates.h"

#include "array/items.h"
#include "simd/random.h"

/* There are three loops. shuffle_long() serves buckets of LONG_BUCKET items and more. Shorter ones
 * that lie end to end share one loop in shuffle_packed(), and shuffle_strided() takes the rest. */
enum { LONG_BUCKET = 128, WORTH_VECTORS = 64, WINDOW = 32 };

/* Buckets that follow each other: of `length` items each, or between `offsets`. */
typedef struct {
    const int64_t *offsets;
    int64_t length;
    int64_t done; /* the positions already visited in the current one */
} bucket_cursor;

/* Writes the bounds of the next `n` draws, and up to WINDOW more, so that no branch depends on the
 * length of a short bucket. */
static void next_bounds(bucket_cursor *at, uint32_t *bounds, int64_t n) {
    while (n > 0) {
        int64_t length = at->offsets ? at->offsets[1] - at->offsets[0] : at->length;
        int64_t count = nds_min(length - at->done, n), i = 0;
        do {
            for (uint32_t k = 0; k < WINDOW; k++) {
                bounds[i + k] = (uint32_t)(at->done + i + 1) + k;
            }
        } while ((i += WINDOW) < count);
        bounds += count, n -= count, at->done += count;
        if (at->done == length) {
            at->done = 0;
            at->offsets = at->offsets ? at->offsets + 1 : NULL;
        }
    }
}

/* Swaps each item with the one that lies `steps` before it. */
NDS_INLINE void swap_back(char *items, const uint32_t *steps, int64_t n, int64_t width) {
    int64_t i = 0;
    for (; i + 4 <= n; i += 4) {
        nds_prefetch_span(items + i * width, NDS_STREAM_AHEAD, 1);
        for (int64_t k = i; k < i + 4; k++) {
            nds_swap_items(items + k * width, items + (k - steps[k]) * width, width);
        }
    }
    for (; i < n; i++) {
        nds_swap_items(items + i * width, items + (i - steps[i]) * width, width);
    }
}

/* Vectors work out the partners, which leaves one flat loop of swaps over all the buckets. */
static void shuffle_packed(nds_draws *draws, int64_t address, char *items, int64_t total,
                           bucket_cursor at, int64_t width) {
    uint32_t bounds[NDS_DRAW_WORDS + WINDOW], steps[NDS_DRAW_WORDS];
    for (int64_t end = address + total, n; address < end; address += n, items += n * width) {
        n = end - address;
        const uint32_t *words = nds_draws_at(draws, address, &n);
        next_bounds(&at, bounds, n);
        if (!NDS_SIMD(random)->steps_back(steps, words, bounds, n)) {
            for (int64_t i = 0; i < n; i++) {
                steps[i] = bounds[i] - 1 -
                           nds_draw_below(&draws->stream, address + i, words[i], bounds[i]);
            }
        }
        NDS_BY_WIDTH(width, swap_back, items, steps, n)
    }
}

NDS_INLINE void shuffle_strided(nds_draws *draws, int64_t address, nds_grid buckets, int64_t lines,
                                int64_t n, int64_t width) {
    for (int64_t line = 0; line < lines; line++, address += n) {
        char *items = buckets.data + line * buckets.line_step;
        for (int64_t p = 0; p < n;) {
            int64_t count = n - p;
            const uint32_t *word = nds_draws_at(draws, address + p, &count);
            for (int64_t end = p + count; p < end; p++) {
                int64_t partner =
                    nds_draw_below(&draws->stream, address + p, *word++, (uint32_t)p + 1);
                nds_swap_items(items + p * buckets.step, items + partner * buckets.step, width);
            }
        }
    }
}

int64_t nds_draw_partners(nds_draws *draws, int64_t address, int64_t p, int64_t n,
                          uint32_t *partners) {
    const uint32_t *words = nds_draws_at(draws, address + p, &n);
    if (!NDS_SIMD(random)->partners(partners, words, (uint32_t)p + 1, n)) {
        for (int64_t i = 0; i < n; i++) {
            partners[i] =
                nds_draw_below(&draws->stream, address + p + i, words[i], (uint32_t)(p + i + 1));
        }
    }
    return n;
}

/* Swaps the `n` items from position `p` on with their partners. */
NDS_INLINE void swap_with(char *items, int64_t step, int64_t p, const uint32_t *partners, int64_t n,
                          int64_t width) {
    char *own = items + p * step;
    int64_t i = 0;
    for (; i + 4 <= n; i += 4) {
        nds_prefetch_span(own + i * step, NDS_STREAM_AHEAD, 1);
        for (int64_t k = i; k < i + 4; k++) {
            nds_swap_items(own + k * step, items + partners[k] * step, width);
        }
    }
    for (; i < n; i++) {
        nds_swap_items(own + i * step, items + partners[i] * step, width);
    }
}

NDS_INLINE void swap_packed(char *items, int64_t p, const uint32_t *partners, int64_t n,
                            int64_t width) {
    swap_with(items, width, p, partners, n, width);
}

static void shuffle_long(nds_draws *draws, int64_t address, char *items, int64_t step, int64_t n,
                         int64_t width) {
    uint32_t partners[NDS_DRAW_WORDS];
    for (int64_t p = 0, count; p < n; p += count) {
        count = nds_draw_partners(draws, address, p, n - p, partners);
        if (step == width) {
            NDS_BY_WIDTH(width, swap_packed, items, p, partners, count)
        } else {
            NDS_BY_WIDTH(width, swap_with, items, step, p, partners, count)
        }
    }
}

void nds_fisher_yates(nds_draws *draws, int64_t address, nds_grid buckets, int64_t lines, int64_t n,
                      int64_t width) {
    if (n >= LONG_BUCKET) {
        for (int64_t line = 0; line < lines; line++) {
            shuffle_long(draws, address + line * n, buckets.data + line * buckets.line_step,
                         buckets.step, n, width);
        }
        return;
    }
    int64_t together = buckets.line_step == n * width ? lines : 1;
    if (buckets.step != width || n < WINDOW / 4 || together * n < WORTH_VECTORS) {
        NDS_BY_WIDTH(width, shuffle_strided, draws, address, buckets, lines, n)
        return;
    }
    for (int64_t line = 0; line < lines; line += together) {
        shuffle_packed(draws, address + line * n, buckets.data + line * buckets.line_step,
                       together * n, (bucket_cursor){NULL, n, 0}, width);
    }
}

NDS_INLINE void swap_at(char *items, const int64_t *offsets, int64_t n, int64_t width) {
    for (int64_t i = 0; i < n; i++) {
        nds_swap_items(items + offsets[i], items + offsets[n + i], width);
    }
}

void nds_fisher_yates_view(nds_draws *draws, int64_t address, const nds_view *view, int64_t first,
                           int64_t n) {
    enum { BATCH = 256 };
    uint32_t partners[BATCH];
    int64_t offsets[2 * BATCH]; /* the items', and then their partners' */
    for (int64_t p = 0, count; p < n; p += count) {
        count = nds_draw_partners(draws, address, p, nds_min(n - p, BATCH), partners);
        for (int64_t i = 0; i < count; i++) {
            offsets[i] = first + p + i, offsets[count + i] = first + partners[i];
        }
        int64_t scale = nds_walk_locate(&view->walk, offsets, 2 * count);
        for (int64_t i = 0; scale != 1 && i < 2 * count; i++) {
            offsets[i] *= scale;
        }
        NDS_BY_WIDTH(view->width, swap_at, view->data, offsets, count)
    }
}

void nds_fisher_yates_rows(nds_draws *draws, char *items, nds_rows rows, int64_t width) {
    int64_t first = rows.offsets[0];
    shuffle_packed(draws, first, items + first * width, rows.offsets[rows.count] - first,
                   (bucket_cursor){rows.offsets, 0, 0}, width);
}
