/* The prime engine, `monpro,prime`. Time depends only on lengths; nothing is blinded.
 * Elements need not be reduced, results are, and `out` may be one of the operands. */
#pragma once

#include <monpro/core.h>
#include <monpro/operands.h>

/* Fills modulus->r_squared, which the other functions need. Once is enough for each modulus.
 * They refuse a modulus whose r_squared is not its own, and leave `out` as it was. */
int monpro_prime_prepare(const struct device *dev, const struct monpro_modulus *modulus);

/* out = left * right mod modulus. */
int monpro_prime_multiply(const struct device *dev, uint32_t *out, const uint32_t *left, const uint32_t *right,
                          const struct monpro_modulus *modulus);

/* out = base ^ exponent mod modulus, for an exponent of 1 to MONPRO_PRIME_MAX_BITS bits. Erases the engine. */
int monpro_prime_power(const struct device *dev, uint32_t *out, const uint32_t *base, struct monpro_number exponent,
                       const struct monpro_modulus *modulus);

/* out = scalar * point. A point off the curve is refused, and the result is checked too. Erases the engine. */
int monpro_prime_point_multiply(const struct device *dev, uint32_t *out, struct monpro_number scalar,
                                const uint32_t *point, const struct monpro_prime_curve *curve);

/* Erases what preparing and multiplying leave in the engine. */
int monpro_prime_erase(const struct device *dev);
