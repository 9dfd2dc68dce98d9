/* Whole operations are for applications other than MonPro's: each checks its arguments and the engine's faults, and
 * needs nothing but the register-level drivers. The caller has the engine to itself. */
#pragma once

#include "core/include/monpro/operands.h"

enum operation_result { OPERATION_DONE, OPERATION_REFUSED, OPERATION_AT_INFINITY, OPERATION_FAULT };

/* Unlike memset(), never optimised away. */
static inline void operation_erase(void *data, size_t size)
{
    for (volatile uint8_t *byte = (volatile uint8_t *)data; size != 0; size--) {
        *byte++ = 0;
    }
}
