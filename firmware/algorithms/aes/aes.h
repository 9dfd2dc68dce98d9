/* AES. During an operation its key lives only in the engine. */
#pragma once

#include "registers.h"

#ifdef AES_REGISTERS
enum { AES_IS_BUILT = 1 };
#else
enum { AES_IS_BUILT = 0 };
#endif
