/* Packing items that lie a few apart, such as one channel of pixels. */
#ifndef NDS_SHARED_STRIDED_H
#define NDS_SHARED_STRIDED_H

#include "array/items.h"

/* With both steps constant, the compiler loads whole vectors and shuffles them. */
NDS_INLINE void pack_every(char *restrict out, const char *items, int64_t n, int64_t apart,
                           int64_t width) {
    for (int64_t i = 0; i < n; i++) {
        memcpy(out + i * width, items + i * apart * width, (size_t)width);
    }
}

NDS_INLINE void pack_lines(char *out, int64_t out_step, const char *items, int64_t line_step,
                           int64_t lines, int64_t n, int64_t apart, int64_t width) {
    for (int64_t line = 0; line < lines; line++, out += out_step, items += line_step) {
        switch (apart) {
        case 2: pack_every(out, items, n, 2, width); break;
        case 3: pack_every(out, items, n, 3, width); break;
        default: pack_every(out, items, n, 4, width);
        }
    }
}

static void pack_strided(char *out, int64_t out_step, const char *items, int64_t line_step,
                         int64_t lines, int64_t n, int64_t apart, int64_t width) {
    switch (width) {
    case 1: pack_lines(out, out_step, items, line_step, lines, n, apart, 1); break;
    case 2: pack_lines(out, out_step, items, line_step, lines, n, apart, 2); break;
    case 4: pack_lines(out, out_step, items, line_step, lines, n, apart, 4); break;
    default: pack_lines(out, out_step, items, line_step, lines, n, apart, 8);
    }
}

#endif
