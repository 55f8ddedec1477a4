/* A list of integer keys to factorise, and what can be asked about its distinct ones. */
#ifndef NDS_KEY_SOURCE_H
#define NDS_KEY_SOURCE_H

#include "runtime/status.h"

typedef struct {
    /* Writes up to NDS_KEY_BATCH keys, from position `first` on. Any thread may call it. */
    void (*read)(const void *context, int64_t first, int64_t n, int64_t *keys);
    const void *context;
    int64_t count; /* at least 1 */
    int64_t cost;  /* of reading one key, for nds_parallel_for() */
    int64_t width; /* 4 if every key fits an int32, and otherwise 8 */
    /* These are NULL, unless each key stands for several of a longer list. They then hold the first
     * position of those, and how many they are. */
    const int64_t *firsts, *counts;
} nds_key_source;

/* Beside the NDS_UNIQUE_ flags of results, this says that the distinct keys themselves are wanted.
 */
enum { NDS_KEYS_WANTED = 1 << 8 };

/* What can be known of each distinct key: its first position, and how often it occurs. */
typedef enum { NDS_DISTINCT_FIRSTS, NDS_DISTINCT_COUNTS } nds_distinct_field;

/* A list of integers of `width` 4 or 8 to fill. Unless `renumbering` is NULL, id i stands for
 * renumbering[i], both as a place in the list and as a value. */
typedef struct {
    char *data;
    int64_t width;
    const int64_t *renumbering;
} nds_id_output;

#endif
