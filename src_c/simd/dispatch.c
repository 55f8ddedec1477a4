#include <stdlib.h>
#include <string.h>

#include "simd/simd.h"
#include "simd/tables.h"

const nds_simd_table *nds_simd = &nds_simd_portable;

static const nds_simd_table *tiers[2] = {&nds_simd_portable};
static int tier_count = 1;

static void detect_tiers(void) {
#ifdef NDS_HAVE_AVX2
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
        __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt")) {
        tiers[1] = &nds_simd_avx2;
        tier_count = 2;
    }
#endif
}

nds_status nds_simd_init(void) {
    nds_fill_tables();
    detect_tiers();
    const char *forced = getenv("NDSIFT_SIMD");
    return nds_use_simd(forced && *forced ? forced : tiers[tier_count - 1]->name);
}

nds_status nds_use_simd(const char *name) {
    for (int i = 0; i < tier_count; i++) {
        if (strcmp(tiers[i]->name, name) == 0) {
            nds_simd = tiers[i];
            return NDS_OK;
        }
    }
    return NDS_NO_SUCH_SIMD;
}

const char *nds_simd_name(void) {
    return nds_simd->name;
}

const char *nds_simd_available(int index) {
    return index >= 0 && index < tier_count ? tiers[index]->name : NULL;
}
