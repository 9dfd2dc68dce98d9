/* The inverse of a secret number, found under a random mask. It needs no engine, so it can run while one works.
 * Time and addresses depend only on the modulus's length. */
#pragma once

#include "arithmetic/inverse.h"

/* The caller sets the first two members. The modulus is a prime of at most CURVE_MAX_BITS, and 0 < value < modulus. */
struct masked_inverse {
    const uint32_t *value;
    struct natural modulus;
    bool is_done;
    enum status status;
    uint32_t result[INVERSE_MAX_WORDS];
};

/* Sets the other members. Nothing has checked the result, which is as long as the modulus. */
void masked_inverse_find(struct masked_inverse *inverse);
