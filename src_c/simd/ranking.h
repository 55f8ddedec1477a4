/* Every extremum is the search for the lowest signed integer key, so one set of loops serves all
 * types, both directions and both treatments of NaN, in any floating-point mode. */
#ifndef NDS_RANKING_H
#define NDS_RANKING_H

#include "runtime/compiler.h"

typedef enum {
    NDS_KEY_INTEGER, /* (item ^ flip) + shift */
    NDS_KEY_BOOL,    /* (item != 0) ^ flip */
    NDS_KEY_FLOAT,   /* the magnitude, negated if item ^ flip has the sign bit; or `nan_key` */
} nds_key_kind;

typedef struct {
    nds_key_kind kind;
    int64_t width;
    int64_t flip;
    int64_t shift;
    int64_t infinity; /* the largest magnitude that is not NaN */
    int64_t nan_key;
} nds_ranking;

#endif
