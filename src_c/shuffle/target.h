/* What a shuffle in place must know about the array that it writes. */
#ifndef NDS_TARGET_H
#define NDS_TARGET_H

#include "runtime/compiler.h"

/* The bytes of an item that may be written. In a view of some fields of a record, the bytes between
 * them belong to other fields. */
typedef struct {
    int64_t count;         /* of byte ranges, or 0 for the whole item */
    const int64_t *bounds; /* the start and the end of each range */
    int64_t itemsize;
} nds_fields;

typedef struct {
    /* Private memory ends with the process. Any other, such as a memory map of a file, can outlive
     * a process that is killed halfway. There, each thread may have only one slice at a time that
     * is missing from the array or half written. */
    bool is_private;
    nds_fields fields;
} nds_target;

#endif
