#ifndef NDS_COMBINE_PARTITION_H
#define NDS_COMBINE_PARTITION_H

#include "combine/job.h"

/* Does all of a slab's writes, by first sorting them by block. It reads each key once, and writes
 * nothing if one is bad or if it fails. */
nds_status nds_write_partitioned(const nds_slab *slab, int team);

#endif
