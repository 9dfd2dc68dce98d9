/* The inverse of a secret number, found under a random mask. It needs no engine, so it can run while one works.
 * Time and addresses depend only on the modulus's length. */
#pragma once

#include "arithmetic/inverse.h"

/* The modulus is a prime of at most CURVE_MAX_BITS. */
struct masked_inverse {
    uint32_t mask[CURVE_MAX_WORDS];
    uint32_t result[INVERSE_MAX_WORDS];
};

/* For 0 < value < modulus. The inverter then works while the caller does something else, such as random_settle(). */
enum status masked_inverse_start(struct masked_inverse *inverse, const uint32_t *value, struct natural modulus);

/* Nothing has checked the `result`, which is below twice the modulus and has a word more. */
void masked_inverse_finish(struct masked_inverse *inverse, struct natural modulus);
