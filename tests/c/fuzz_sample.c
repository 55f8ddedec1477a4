#include "draw.h"
#include "fuzz_families.h"

nds_status fuzz_sample(void) {
    return NDS_OK;
}
