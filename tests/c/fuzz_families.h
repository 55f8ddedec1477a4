/* Each function draws one call of a family, and makes it. */
#ifndef FUZZ_FAMILIES_H
#define FUZZ_FAMILIES_H

#include "ndsift.h"

extern nds_fault fault;

nds_status fuzz_compare(void);
nds_status fuzz_top_k(void);
nds_status fuzz_sample(void);
nds_status fuzz_repeat(void);
nds_status fuzz_put_masked(void);
nds_status fuzz_unique(void);
nds_status fuzz_rows(void);
nds_status fuzz_combine(void);

#endif
