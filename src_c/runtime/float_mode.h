/* Another library may have set flush-to-zero, a rounding mode or traps on any thread. A body that
 * does arithmetic on floats runs in the default mode, and then puts back the mode and the flags. */
#ifndef NDS_FLOAT_MODE_H
#define NDS_FLOAT_MODE_H

#include "runtime/compiler.h"

/* MinGW's fenv.h leaves the SSE unit as it is. */
#if defined(__x86_64__) || defined(_M_X64)
#include <xmmintrin.h>
typedef unsigned nds_float_mode;

NDS_INLINE nds_float_mode nds_default_float_mode(void) {
    nds_float_mode before = _mm_getcsr();
    _mm_setcsr(_MM_MASK_MASK);
    return before;
}

NDS_INLINE void nds_restore_float_mode(nds_float_mode before) {
    _mm_setcsr(before);
}
#else
#include <fenv.h>
typedef fenv_t nds_float_mode;

NDS_INLINE nds_float_mode nds_default_float_mode(void) {
    nds_float_mode before;
    fegetenv(&before);
    fesetenv(FE_DFL_ENV);
    return before;
}

NDS_INLINE void nds_restore_float_mode(nds_float_mode before) {
    fesetenv(&before);
}
#endif

#endif
