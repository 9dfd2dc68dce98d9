/* AES. A key that came with its cipher lives only in the engine. */
#pragma once

#include <stdbool.h>

#include "registers.h"

#ifdef AES_REGISTERS
enum { AES_IS_BUILT = 1 };
#else
enum { AES_IS_BUILT = 0 };
#endif

/* A context of the engine that may be overwritten between two pieces: a free one, or one whose operation has its key
 * in RAM and sets it again for each piece. */
bool aes_find_spare_context(unsigned *context);
