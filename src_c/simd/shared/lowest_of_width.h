/* The searches for items of BITS bits. lowest.h includes this once per width. */
#define KEY PASTE(PASTE(int, BITS), _t)
#define UNSIGNED PASTE(PASTE(uint, BITS), _t)
#define KEY_MAX PASTE(PASTE(INT, BITS), _MAX)
#define NAMED(name) PASTE(name, BITS)

/* All ones if true. Negating before the cast would take 64-bit vectors through 32-bit lanes. */
#define ALL_IF(condition) ((KEY)(0 - (KEY)(condition)))

NDS_INLINE KEY NAMED(lower)(KEY a, KEY b) {
    return a < b ? a : b;
}

NDS_INLINE KEY NAMED(key_at)(const char *items, int64_t i, nds_ranking by) {
    KEY item = (KEY)NAMED(nds_load)(items + i * (BITS / 8));
    if (by.kind == NDS_KEY_BOOL) {
        return (KEY)((item != 0) ^ (KEY)by.flip);
    }
    KEY flipped = (KEY)(item ^ (KEY)by.flip);
    if (by.kind == NDS_KEY_INTEGER) {
        return BITS == 64 ? (KEY)((UNSIGNED)flipped + (UNSIGNED)by.shift) : flipped;
    }
    KEY magnitude = item & KEY_MAX, sign = ALL_IF(flipped < 0);
    KEY key = (KEY)((magnitude ^ sign) - sign);
    return magnitude > (KEY)by.infinity ? (KEY)by.nan_key : key;
}

#include "simd/shared/lowest_along.h"
#include "simd/shared/lowest_in_many.h"
#if BITS >= 32
#include "simd/shared/lowest_complex.h"
#endif

#undef KEY
#undef UNSIGNED
#undef KEY_MAX
#undef ALL_IF
#undef NAMED
#undef BITS
