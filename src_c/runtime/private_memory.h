/* Asks the system whether memory ends with the process. */
#ifndef NDS_PRIVATE_MEMORY_H
#define NDS_PRIVATE_MEMORY_H

#include "runtime/compiler.h"

/* Whether what is written to these bytes is sure to reach no file and no other process. The answer
 * is false if the system cannot tell, or if asking would take about as long as copying them. */
bool nds_is_private_memory(const char *data, int64_t bytes);

#endif
