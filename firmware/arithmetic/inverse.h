/* Modular inversion by division steps: on the inverter, which comes with the prime engine, or else on the CPU.
 * Time and addresses depend only on the modulus's length. */
#pragma once

#include "arithmetic/curve.h"
#include "inverter/inverter.h"

enum { INVERSE_MAX_WORDS = WORDS_FOR(CURVE_MAX_BITS + INVERTER_EXTRA_BITS) };

/* Starts on the inverse of `value`. The modulus is odd and has at most CURVE_MAX_BITS; the value is smaller, and zero
 * or without a factor of it. */
void inverse_start(const uint32_t *value, struct natural modulus);

/* With the same arguments: replaces `value` with its inverse, and returns that. It is not reduced. Zero gives a
 * multiple of the modulus. */
struct natural inverse_finish(uint32_t value[INVERSE_MAX_WORDS], struct natural modulus);

static inline struct natural inverse_of(uint32_t value[INVERSE_MAX_WORDS], struct natural modulus)
{
    inverse_start(value, modulus);
    return inverse_finish(value, modulus);
}
