/* Triple DES. During an operation its key lives only in the engine. */
#pragma once

#include "registers.h"

#ifdef DES_REGISTERS
enum { DES3_IS_BUILT = 1 };
#else
enum { DES3_IS_BUILT = 0 };
#endif
