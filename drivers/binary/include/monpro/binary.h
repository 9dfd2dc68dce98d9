/* The binary engine, `monpro,binary`. Time depends only on the field and on lengths; nothing is blinded.
 * An element of as high a degree as the polynomial is refused. `out` may be one of the operands. */
#pragma once

#include <monpro/core.h>
#include <monpro/operands.h>

/* out = left * right mod polynomial, for any polynomial of degree 2 to MONPRO_BINARY_MAX_DEGREE with a constant term.
 */
int monpro_binary_multiply(const struct device *dev, uint32_t *out, const uint32_t *left, const uint32_t *right,
                           struct monpro_number polynomial);

/* Fills curve->root_b, without which point multiplication refuses the curve. Once is enough for each curve. */
int monpro_binary_prepare(const struct device *dev, const struct monpro_binary_curve *curve);

/* out = scalar * point, for a scalar from 1 to order - 1 in as many words as the order has. A point off the curve is
 * refused, and the result is checked too. That the point is in the subgroup is the caller's to check. Erases the
 * engine. */
int monpro_binary_point_multiply(const struct device *dev, uint32_t *out, const uint32_t *scalar, const uint32_t *point,
                                 const struct monpro_binary_curve *curve);

/* Erases what preparing and multiplying leave in the engine. */
int monpro_binary_erase(const struct device *dev);
