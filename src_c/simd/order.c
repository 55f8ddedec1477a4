#include "simd/order.h"

#include "array/items.h"
#include "simd/by_width.h"
#include "simd/tiers/vector.h"

enum { PADDED_TO = 8 };

#define REGISTER_KEYS (REGISTER_BYTES / WIDTH)

/* Calls `body` with n's padded size as its last argument, a constant for the small ones. */
#define BY_PADDED_SIZE(n, body, ...)                                                               \
    switch (((n) + PADDED_TO - 1) / PADDED_TO) {                                                   \
    case 0:                                                                                        \
    case 1: body(__VA_ARGS__, PADDED_TO); break;                                                   \
    case 2: body(__VA_ARGS__, 2 * PADDED_TO); break;                                               \
    case 3: body(__VA_ARGS__, 3 * PADDED_TO); break;                                               \
    case 4: body(__VA_ARGS__, 4 * PADDED_TO); break;                                               \
    default: body(__VA_ARGS__, (int)((n) + PADDED_TO - 1) & -PADDED_TO);                           \
    }

#define BITS 32
#include "simd/order_of_width.h"
#define BITS 64
#include "simd/order_of_width.h"

#define KEY_LOOPS(bits)                                                                            \
    {                                                                                              \
        .width = bits / 8,                                                                         \
        .highest_key = INT##bits##_MAX,                                                            \
        .bound = bound##bits,                                                                      \
        .filter = filter##bits,                                                                    \
        .summarize = summarize##bits,                                                              \
        .count_digits = count_digits##bits,                                                        \
        .distribute = distribute##bits,                                                            \
        .reverse = reverse##bits,                                                                  \
        .sort_few = sort_few##bits,                                                                \
        .best_of_columns = best_of_columns##bits,                                                  \
        .order_rows = order_rows##bits,                                                            \
    }

NDS_DEFINE_TOPIC(order) = {
    .narrow = KEY_LOOPS(32),
    .wide = KEY_LOOPS(64),
};
