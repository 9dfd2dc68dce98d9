/* Triple DES. During an operation its key lives only in the engine. */
#pragma once

#include <stdint.h>

#include "registers.h"

#ifdef DES_REGISTERS
enum { DES3_IS_BUILT = 1 };
#else
enum { DES3_IS_BUILT = 0 };
#endif

struct des3_key {
    uint32_t size;
    uint8_t bytes[24];
};
