#ifndef NDS_COMBINE_PARTITION_H
#define NDS_COMBINE_PARTITION_H

#include "combine/partials.h"

/* Does all of a slab's writes, by first sorting them by block. No table is allocated yet. In place,
 * it writes nothing if a key is bad or if it fails. */
nds_status nds_write_partitioned(nds_partials *partials, int team);

#endif
