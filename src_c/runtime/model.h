/* A model of more cores than the machine has, for `python -m bench.scaling`. While it is on, a loop
 * is cut into the blocks that a team would get, and the calling thread runs and times them all.
 * It is for a program that calls from one thread. */
#ifndef NDS_MODEL_H
#define NDS_MODEL_H

#include "runtime/body.h"

void nds_start_model(void);

/* Returns the nanoseconds that real teams would have saved since the model was started. */
int64_t nds_stop_model(void);

bool nds_is_model_on(void);

/* Runs a loop for an imagined team of `threads`, and returns the lowest fault. */
int64_t nds_model_loop(nds_body body, const void *job, nds_range range, int64_t block_units,
                       int threads);

#endif
