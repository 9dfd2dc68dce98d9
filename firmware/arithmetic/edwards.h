/* The curve edwards25519. Only a build whose prime engine has its routines defines these functions. */
#pragma once

#include "arithmetic/curve.h"

enum { EDWARDS_BITS = 255, EDWARDS_WORDS = WORDS_FOR(EDWARDS_BITS), EDWARDS_ORDER_BITS = 253 };

/* The `field` of `edwards25519`. */
struct edwards {
    const uint32_t *d;
    const uint32_t *two_d; /* For prime_write_packed(). */
    const uint32_t *root_of_minus_one;
    const uint32_t *root_exponent; /* (p + 3) / 8 */
    const struct prime_comb *comb;
};

/* Reduced affine coordinates. */
struct edwards_point {
    uint32_t x[EDWARDS_WORDS];
    uint32_t y[EDWARDS_WORDS];
};

/* As OpenSSL does, takes a y that is not reduced, and an x of zero with either sign. Otherwise STATUS_BAD_POINT. */
enum status edwards_decode(struct edwards_point *point, const uint32_t encoded[EDWARDS_WORDS]);

void edwards_encode(uint32_t encoded[EDWARDS_WORDS], const struct edwards_point *point);

/* result = scalar * B, for a secret scalar that curve_blind() has blinded. The task takes a step or more beside
 * the engine, which by then has all of `blinding`. Follow with edwards_check(). */
void edwards_multiply(struct edwards_point *result, const struct curve_blinding *blinding,
                      const struct background_task *task);

/* Whether the last of those took that scalar. Any other gives a point that passes edwards_check() too. */
bool edwards_has_taken(const uint32_t *blinded_scalar);

/* STATUS_FAULT unless the point that the engine has just computed is on the curve. */
enum status edwards_check(const struct edwards_point *point);

/* result = base_scalar * B - scalar * point, for public scalars below the order and a point of any order.
 * Follow with edwards_check(). */
void edwards_combine(struct edwards_point *result, const uint32_t *base_scalar, const uint32_t *scalar,
                     const struct edwards_point *point);
