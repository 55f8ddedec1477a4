#include "runtime/status.h"

const char *nds_status_text(nds_status status) {
    switch (status) {
    case NDS_OK: return "no error";
    case NDS_NO_MEMORY: return "working memory could not be allocated";
    case NDS_BAD_ARGUMENT: return "an argument is not valid";
    case NDS_OUT_OF_BOUNDS: return "an index or offset is out of bounds";
    case NDS_REPEATED: return "a value of a permutation is repeated";
    case NDS_OVERFLOW: return "a sum of times does not fit in 64 bits; cast them to a coarser unit";
    }
    return "an unknown status";
}

nds_status nds_fail(nds_status status, nds_fault details, nds_fault *fault) {
    if (fault) {
        *fault = details;
        fault->message = details.message ? details.message : nds_status_text(status);
    }
    return status;
}
