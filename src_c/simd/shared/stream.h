/* Stores that go past the cache, which saves reading the lines that they replace. */
#ifndef NDS_SHARED_STREAM_H
#define NDS_SHARED_STREAM_H

#include "array/items.h"

#ifdef __AVX2__
#include <immintrin.h>
#define STREAMS true
#else
#define STREAMS false
#endif

/* Reading and writing overlap best when they take turns after so many bytes. */
enum { STREAM_PIECE = 1024 };

NDS_INLINE int64_t bytes_to_line(const char *out) {
    return (int64_t)((0 - (uintptr_t)out) % NDS_CACHE_LINE);
}

/* Room on the stack for a piece that crosses no page: a store that does can stall until the
 * streaming stores before it are done. */
enum { PIECE_ROOM = 4096 };
typedef char piece_room[2 * PIECE_ROOM];

NDS_INLINE char *piece_in(char *room) {
    return room + (0 - (uintptr_t)room) % PIECE_ROOM;
}

/* Only whole lines go past the cache. */
NDS_INLINE void stream_bytes(char *out, const char *from, int64_t bytes) {
    int64_t done = 0;
#ifdef __AVX2__
    done = nds_min(bytes_to_line(out), bytes);
    nds_copy_item(out, from, done);
    for (; done + NDS_CACHE_LINE <= bytes; done += NDS_CACHE_LINE) {
        for (int half = 0; half < 2; half++) {
            _mm256_stream_si256((__m256i *)(out + done) + half,
                                _mm256_loadu_si256((const __m256i *)(from + done) + half));
        }
    }
#endif
    nds_copy_item(out + done, from + done, bytes - done);
}

/* Must follow such stores before another thread may read them. */
static inline void end_stream(void) {
#ifdef __AVX2__
    _mm_sfence();
#endif
}

#endif
