/* Plain C has no byte shuffle, so the callers of simd/copy.c move items one by one. */
#ifndef NDS_SIMD_PORTABLE_PICK_BYTES_H
#define NDS_SIMD_PORTABLE_PICK_BYTES_H

enum { PICKED_BYTES = 0 };

static int64_t pick_bytes(char *out, const char *source, const nds_byte_picks *picks,
                          int64_t times) {
    (void)out, (void)source, (void)picks, (void)times;
    return 0;
}

#endif
