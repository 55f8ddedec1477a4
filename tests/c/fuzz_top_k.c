#include "draw.h"
#include "fuzz_families.h"

nds_status fuzz_top_k(void) {
    return NDS_OK;
}
