#include "array/copy.h"

#include "array/items.h"
#include "array/pattern.h"
#include "simd/copy.h"

enum { SHORT_LINE = 8, LINES_PER_PASS = 256, LINES_AHEAD = 8, FAR_APART = 512 };
enum { WORTH_VECTORS = 48, WORTH_A_PATTERN = 128, FILLED_BY_HAND = 64, LONGEST_REFILL = 8192 };

NDS_INLINE void copy_line(char *dst, int64_t dst_step, const char *src, int64_t src_step,
                          int64_t length, int64_t width) {
    int64_t i = 0;
    if (src_step == 0 && dst_step == width && width <= LONGEST_REFILL) {
        char item[64];
        const char *held = width <= 64 ? memcpy(item, src, (size_t)width) : src;
        for (int64_t end = nds_min(length, width <= 64 ? FILLED_BY_HAND : 1); i < end; i++) {
            nds_copy_item(dst + i * width, held, width);
        }
        /* memcpy has the widest stores, whatever the item's width. */
        for (int64_t more = i; i < length; i += more) {
            more = nds_min(i * width <= LONGEST_REFILL ? i : more, length - i);
            memcpy(dst + i * width, dst, (size_t)(more * width));
        }
    }
    dst += i * dst_step, src += i * src_step;
#pragma GCC unroll 8
    for (; i < length; i++) {
        nds_copy_item(dst, src, width);
        dst += dst_step, src += src_step;
    }
}

NDS_INLINE void copy_lines(nds_grid dst, nds_grid src, int64_t lines, int64_t length,
                           int64_t width) {
    /* The hardware does not prefetch across pages, so it cannot follow lines that lie far apart. */
    bool prefetch = nds_max(nds_abs(src.line_step), nds_abs(dst.line_step)) >= FAR_APART;
    for (int64_t line = 0; line < lines; line++) {
        char *to = dst.data + line * dst.line_step;
        const char *from = src.data + line * src.line_step;
        if (prefetch && line + LINES_AHEAD < lines) {
            nds_prefetch_item(from + LINES_AHEAD * src.line_step,
                              src.step == width ? length * width : width);
            nds_prefetch_item(to + LINES_AHEAD * dst.line_step,
                              dst.step == width ? length * width : width);
        }
        copy_line(to, dst.step, from, src.step, length, width);
    }
}

static void copy_in_order(nds_grid dst, nds_grid src, int64_t lines, int64_t length,
                          int64_t width) {
    if (dst.step == width && length >= WORTH_VECTORS && width <= 8 && (width & (width - 1)) == 0) {
        for (int64_t apart = 2; apart <= 4 && width > 0; apart++) {
            if (src.step == apart * width) {
                NDS_SIMD(copy)->pack_strided(dst.data, dst.line_step, src.data, src.line_step,
                                             lines, length, apart, width);
                return;
            }
        }
    }
    nds_pattern pattern;
    if (dst.step == width && lines * length >= WORTH_A_PATTERN && length >= WORTH_A_PATTERN / 4 &&
        nds_pattern_init(&pattern, src.step, &(int64_t){0}, 1, 0, width)) {
        int64_t done = 0;
        for (int64_t line = 0; line < lines; line++) {
            done = nds_pattern_apply(&pattern, dst.data + line * dst.line_step,
                                     src.data + line * src.line_step, length);
        }
        if (done == length) {
            return;
        }
        dst.data += done * dst.step, src.data += done * src.step, length -= done;
    }
    NDS_BY_WIDTH(width, copy_lines, dst, src, lines, length)
}

void nds_copy_grid(nds_grid dst, nds_grid src, int64_t lines, int64_t length, int64_t width) {
    if (length == 1 || (dst.step == width && src.step == width)) {
        width *= length;
        dst = nds_transposed(dst);
        src = nds_transposed(src);
        if (dst.step == width && src.step == width) {
            memcpy(dst.data, src.data, (size_t)(lines * width));
        } else {
            copy_in_order(dst, src, 1, lines, width);
        }
    } else if (src.step == 0 && dst.step == width && dst.line_step == length * width && lines > 1 &&
               length >= SHORT_LINE / 2 && width > 0 && width <= 8 && (width & (width - 1)) == 0) {
        NDS_SIMD(copy)->fill_lines(dst.data, src.data, src.line_step, lines, length, width);
    } else if (length < SHORT_LINE && lines > length) {
        /* Go down the columns, a cacheful of lines at a time, so that the inner loop is long. */
        for (int64_t line = 0; line < lines; line += LINES_PER_PASS) {
            nds_grid to = {dst.data + line * dst.line_step, dst.step, dst.line_step};
            nds_grid from = {src.data + line * src.line_step, src.step, src.line_step};
            copy_in_order(to, from, length, nds_min(LINES_PER_PASS, lines - line), width);
        }
    } else {
        copy_in_order(dst, src, lines, length, width);
    }
}
