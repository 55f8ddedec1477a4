/* The fuzz target on fixed inputs, so that every build compares its tiers. */
#include "check.h"

nds_status check_call(const uint8_t *bytes, size_t count);

int main(void) {
    enum { CALLS = 6000 };
    int outcomes[NDS_OVERFLOW + 1] = {0};
    for (uint64_t call = 0; call < CALLS; call++) {
        uint64_t bytes = hash_bytes(0, &call, sizeof call);
        outcomes[check_call((const uint8_t *)&bytes, sizeof bytes)]++;
    }
    /* The inputs reach the kernels, and every way to refuse. */
    CHECK(outcomes[NDS_OK] > CALLS / 2);
    CHECK(outcomes[NDS_BAD_ARGUMENT] && outcomes[NDS_OUT_OF_BOUNDS] && outcomes[NDS_REPEATED]);
    return 0;
}
