/* Factorising a list of integer keys: finding the distinct ones in rising order, and for each key
 * of the list its id, which is its place among those. No result depends on the threads. */
#ifndef NDS_FACTORIZE_H
#define NDS_FACTORIZE_H

#include "unique/key_source.h"

typedef struct nds_factorization nds_factorization;

/* `wanted` has the NDS_UNIQUE_ flags of what will be asked for, besides the keys. */
nds_status nds_factorize(const nds_key_source *source, unsigned wanted, nds_factorization **out);
void nds_free_factorization(nds_factorization *self);

int64_t nds_count_distinct(const nds_factorization *self);

/* Writes a field of the distinct keys with ids [first, first + n). */
void nds_read_distinct(const nds_factorization *self, nds_distinct_field field, int64_t first,
                       int64_t n, int64_t *out);

/* These two run on threads. Unless `renumbering` is NULL, id i becomes renumbering[i]. */
void nds_write_distinct(const nds_factorization *self, nds_distinct_field field,
                        const int64_t *renumbering, int64_t *out);
void nds_write_ids(nds_factorization *self, const int64_t *renumbering, int64_t *out);

#endif
