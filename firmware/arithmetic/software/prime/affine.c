/* The affine half of the back end's part of weierstrass.h, on the CPU. */
#include "arithmetic/weierstrass.h"

#include <string.h>

bool weierstrass_contains(const struct weierstrass *curve, const struct point *point)
{
    weierstrass_load(RESIDUE_A, curve, point->x);
    modular_multiply(RESIDUE_B, RESIDUE_A, RESIDUE_A);
    weierstrass_load(RESIDUE_C, curve, curve->a);
    modular_add(RESIDUE_B, RESIDUE_B, RESIDUE_C);
    modular_multiply(RESIDUE_B, RESIDUE_B, RESIDUE_A);
    weierstrass_load(RESIDUE_C, curve, curve->b);
    modular_add(RESIDUE_B, RESIDUE_B, RESIDUE_C);
    weierstrass_load(RESIDUE_A, curve, point->y);
    modular_multiply(RESIDUE_A, RESIDUE_A, RESIDUE_A);
    modular_subtract(RESIDUE_A, RESIDUE_A, RESIDUE_B);
    return weierstrass_is_zero(curve, RESIDUE_A);
}

void projective_store(const struct weierstrass *curve, struct point *point)
{
    (void)curve;
    modular_invert(RESIDUE_D, RESIDUE_C);
    modular_multiply(RESIDUE_A, RESIDUE_A, RESIDUE_D);
    modular_multiply(RESIDUE_B, RESIDUE_B, RESIDUE_D);
    modular_store(point->x, RESIDUE_A);
    modular_store(point->y, RESIDUE_B);
}

bool projective_store_x(const struct weierstrass *curve, uint32_t *x, uint32_t *copy)
{
    const size_t size = WORDS_FOR(curve->prime.value.bits) * sizeof *x;
    struct point point;
    projective_store(curve, &point);
    memcpy(x, point.x, size);
    memcpy(copy, point.x, size);
    return weierstrass_contains(curve, &point);
}

/* Software keeps no tally. */
bool projective_has_taken(const struct weierstrass *curve, struct natural odd_scalar)
{
    (void)curve, (void)odd_scalar;
    return true;
}
