/* Splitters cut the range of the keys into buckets of about equal counts, as in a sample sort. A
 * key's bucket is the number of splitters that are not above it. A key that is frequent in the
 * sample gets a bucket of its own, which then needs no sorting: an equality bucket. */
#ifndef NDS_SPLITTERS_H
#define NDS_SPLITTERS_H

#include "unique/key_source.h"

enum { NDS_MOST_BUCKETS = 2048 };

typedef struct nds_splitters nds_splitters;

/* Aims at 2 to NDS_MOST_BUCKETS buckets. Returns NULL if memory is short. Free it with nds_free().
 */
nds_splitters *nds_choose_splitters(const nds_key_source *source, int64_t buckets, uint64_t seed);

int64_t nds_count_buckets(const nds_splitters *splitters);

/* The lowest key that a bucket can hold. It is not for the first bucket. */
int64_t nds_start_of_bucket(const nds_splitters *splitters, int64_t bucket);

/* Whether a bucket can hold only one key, which is then stored in `key`. */
bool nds_is_equality_bucket(const nds_splitters *splitters, int64_t bucket, int64_t *key);

void nds_find_buckets(const nds_splitters *splitters, const int64_t *keys, int64_t n,
                      uint16_t *buckets);

#endif
