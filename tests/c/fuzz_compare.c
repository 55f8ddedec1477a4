#include "draw.h"
#include "fuzz_families.h"

nds_status fuzz_compare(void) {
    return NDS_OK;
}
