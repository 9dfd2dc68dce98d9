/* Ways to weaken a simulated device, for measuring what a defence costs and for showing that its test can fail.
 * A build names some in MONPRO_WEAKNESSES. In any other, WEAKENED() is false and leaves no code behind. */
#pragma once

enum weakness {
    WEAKNESS_NO_EXPONENT_BLINDING = 1 << 0,
    WEAKNESS_NO_BASE_BLINDING = 1 << 1,
    WEAKNESS_NO_RSA_CHECK = 1 << 2,
    WEAKNESS_NO_SCALAR_BLINDING = 1 << 3,
    WEAKNESS_NO_RANDOM_COORDINATES = 1 << 4,
    WEAKNESS_NO_POINT_CHECK = 1 << 5,
    WEAKNESS_NO_CHECKSUM = 1 << 6,
    WEAKNESS_NO_PARITY = 1 << 7,
    WEAKNESS_NO_ERASURE = 1 << 8,
    WEAKNESS_NO_RANDOMNESS = 1 << 9,
    WEAKNESS_WRONG_INVERSE = 1 << 10,
    WEAKNESS_OAEP_EARLY_EXIT = 1 << 11,
    WEAKNESS_OAEP_SECRET_INDEX = 1 << 12,
    WEAKNESS_ZERO_TEST_EARLY_EXIT = 1 << 13,
    WEAKNESS_NO_SHARES = 1 << 14,
    WEAKNESS_WRONG_NONCE_INVERSE = 1 << 20,
};

#ifdef MONPRO_WEAKNESSES
#include "registers.h"
#if !SOC_SIMULATED
#error "only a simulated device can be weakened"
#endif
#define WEAKENED(name) (((MONPRO_WEAKNESSES)&WEAKNESS_##name) != 0)
#else
#define WEAKENED(name) 0
#endif
