/* Factorising a list of integer keys: finding the distinct ones in rising order, and for each key
 * of the list its id, which is its place among those. No result depends on the threads. */
#ifndef NDS_FACTORIZE_H
#define NDS_FACTORIZE_H

#include "unique/key_source.h"

typedef struct nds_factorization nds_factorization;

/* The `read` of a source whose context is a list of int64 keys. */
void nds_read_list(const void *list, int64_t first, int64_t n, int64_t *keys);

/* `wanted` has the flags of what will be asked for. */
nds_status nds_factorize(const nds_key_source *source, unsigned wanted, nds_factorization **out);
void nds_free_factorization(nds_factorization *self);

int64_t nds_count_distinct(const nds_factorization *self);

/* Writes the distinct keys with ids [first, first + n). */
void nds_read_distinct_keys(const nds_factorization *self, int64_t first, int64_t n, int64_t *out);

/* These two run on threads. */
void nds_write_distinct(const nds_factorization *self, nds_distinct_field field, nds_id_output out);
void nds_write_ids(nds_factorization *self, nds_id_output out);

#endif
