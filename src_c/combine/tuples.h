/* The quick way to read the usual tuple of keys: integers that are all in range. */
#ifndef NDS_TUPLES_H
#define NDS_TUPLES_H

#include "combine/keys.h"

/* Does what nds_read_keys() does. Returns false if the keys are not of that kind. */
bool nds_read_plain_tuple(const nds_keys *keys, int64_t first, int64_t n, int64_t *out);

#endif
