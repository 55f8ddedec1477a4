/* Reporting a failure to the caller. */
#ifndef NDS_STATUS_H
#define NDS_STATUS_H

#include "ndsift.h"
#include "runtime/compiler.h"

#define NDS_NO_FAULT INT64_MAX

/* Returns from an entry point, whose parameter is named `fault`, unless the condition holds. */
#define NDS_REQUIRE(condition, message)                                                            \
    do {                                                                                           \
        if (NDS_UNLIKELY(!(condition))) {                                                          \
            return nds_fail(NDS_BAD_ARGUMENT, (nds_fault){0, 0, message}, fault);                  \
        }                                                                                          \
    } while (0)

/* Passes a failure on to the caller. */
#define NDS_TRY(call)                                                                              \
    do {                                                                                           \
        nds_status tried = (call);                                                                 \
        if (tried != NDS_OK) {                                                                     \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)

nds_status nds_fail(nds_status status, nds_fault details, nds_fault *fault);

/* `status`, unless `position` is NDS_NO_FAULT. */
NDS_INLINE nds_status nds_report(int64_t position, nds_status status, nds_fault *fault) {
    return position == NDS_NO_FAULT ? NDS_OK
                                    : nds_fail(status, (nds_fault){position, 0, NULL}, fault);
}

#endif
