/* A library with ndsift inside, as another project's extension has. */
#include <stdlib.h>

#include "ndsift.h"

int first_of_a_long_order(void) {
    enum { LENGTH = 3000000 };
    int32_t *order = malloc(LENGTH * sizeof *order);
    nds_set_num_threads(3);
    int first = order && nds_permutation(LENGTH, 42, order, 4, NULL) == NDS_OK ? order[0] : -1;
    free(order);
    return first;
}
