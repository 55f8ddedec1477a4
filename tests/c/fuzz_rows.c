#include "draw.h"
#include "fuzz_families.h"

nds_status fuzz_rows(void) {
    return NDS_OK;
}
