/* Names for code that is written once for several widths of key. A topic defines BITS, and includes
 * such code, once for each width. */
#ifndef NDS_SIMD_BY_WIDTH_H
#define NDS_SIMD_BY_WIDTH_H

#include "simd/tiers/tiers.h"

#define KEY PASTE(PASTE(int, BITS), _t)
#define UNSIGNED PASTE(PASTE(uint, BITS), _t)
#define KEY_MAX PASTE(PASTE(INT, BITS), _MAX)
#define WIDTH (BITS / 8)
/* `name` with BITS appended. */
#define NAMED(name) PASTE(name, BITS)

/* All ones if true. Negating before the cast would take 64-bit vectors through 32-bit slots. */
#define ALL_IF(condition) ((KEY)(0 - (KEY)(condition)))

/* GCC unrolls a short loop before it tries to vectorise it, and then often fails to. These keep a
 * loop over one vector, or over up to four, whole until it is vectorised. */
#define ONE_VECTOR _Pragma("GCC unroll 1")
#define FEW_VECTORS _Pragma("GCC unroll 4")

#endif
