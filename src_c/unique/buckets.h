/* The method of nds_factorize() for any keys: a sample sort into buckets that fit the cache, each
 * of which one thread then ranks. The functions are those of factorize.h. */
#ifndef NDS_BUCKETS_H
#define NDS_BUCKETS_H

#include "unique/key_source.h"

typedef struct nds_buckets nds_buckets;

/* Whether a vector quicksort can give what is wanted. It is several times as fast as ranking. */
bool nds_can_quicksort(unsigned wanted);

/* A list of up to this many keys is ranked as one bucket. */
int64_t nds_keys_per_bucket(void);

nds_status nds_rank_in_buckets(const nds_key_source *source, unsigned wanted, uint64_t seed,
                               nds_buckets **out);
void nds_free_buckets(nds_buckets *self);

int64_t nds_count_distinct_in_buckets(const nds_buckets *self);
void nds_read_keys_from_buckets(const nds_buckets *self, int64_t first, int64_t n, int64_t *out);
void nds_write_distinct_from_buckets(const nds_buckets *self, nds_distinct_field field,
                                     nds_id_output out);
void nds_write_ids_from_buckets(const nds_buckets *self, nds_id_output out);

#endif
