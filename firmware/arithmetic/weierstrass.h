/* Curves y^2 = x^3 + ax + b of prime order, over prime fields. */
#pragma once

#include "arithmetic/curve.h"

/* What `struct curve` has as its `field`. The numbers are as long as the prime. */
struct weierstrass {
    struct modulus prime;
    const uint32_t *a, *b, *base_x, *base_y;
    const void *tables; /* The back end's own. */
};

extern const struct curve_arithmetic weierstrass_arithmetic;

static inline void weierstrass_load(enum residue out, const struct weierstrass *curve, const uint32_t *words)
{
    modular_load(out, (struct natural){words, curve->prime.value.bits});
}

static inline bool weierstrass_is_zero(const struct weierstrass *curve, enum residue in)
{
    uint32_t value[CURVE_MAX_WORDS];
    modular_store(value, in);
    return natural_is_zero(value, WORDS_FOR(curve->prime.value.bits));
}

/* The back end's part, with the curve's prime current. Projective x, y and z are in RESIDUE_A, B and C. */

/* odd_scalar * point, or the base point if NULL, with the coordinates scaled by `z` throughout.
 * The scalar has at most CURVE_BLINDED_BITS. */
void projective_multiply(const struct weierstrass *curve, struct natural odd_scalar, const struct point *point,
                         struct natural z);

/* Whether the last of those multiplied the base point by that scalar. */
bool projective_has_taken(const struct weierstrass *curve, struct natural odd_scalar);

/* base_scalar * G + scalar * point, for odd and public scalars. */
void projective_combine(const struct weierstrass *curve, struct natural base_scalar, struct natural scalar,
                        const struct point *point);

/* Makes those affine. Infinity becomes (0, 0), which is on no curve with b != 0. */
void projective_store(const struct weierstrass *curve, struct point *point);

/* After projective_multiply(): writes the affine x twice, and then tells whether the point is on the curve. */
bool projective_store_x(const struct weierstrass *curve, uint32_t *x, uint32_t *copy);

/* Whether the point is on the curve. Overwrites the residues. */
bool weierstrass_contains(const struct weierstrass *curve, const struct point *point);
