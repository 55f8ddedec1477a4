/* Fills each position of a transfer's destination from the source position that a reader names. */
#ifndef NDS_GATHER_H
#define NDS_GATHER_H

#include "array/view.h"
#include "select/transfer.h"

typedef struct {
    /* Writes the source positions for destinations [first, first + n): at most NDS_BATCH, with
     * NDS_BATCH_SLACK to spare. Returns a fault or NDS_NO_FAULT. */
    int64_t (*read)(const void *self, int64_t first, int64_t n, int64_t *positions);
    const void *self;
    int64_t cost; /* of one position */
} nds_position_reader;

/* Returns the lowest fault. Reads every position even if there is nothing to move. */
int64_t nds_gather(const nds_transfer *transfer, nds_position_reader reader);

/* The same, where the reader reads `indices`, and leaves those that are in range as they are. */
int64_t nds_gather_by_indices(const nds_transfer *transfer, nds_position_reader reader,
                              const nds_view *indices);

#endif
