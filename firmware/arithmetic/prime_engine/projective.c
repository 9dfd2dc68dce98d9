/* The back end's part of weierstrass.h, on the prime engine. A curve's `tables` are a `struct prime_curve`. */
#include "arithmetic/prime_engine/session.h"
#include "arithmetic/weierstrass.h"
#include "prime/points.h"

#include <string.h>

enum { X = PRIME_REGISTER_RESIDUES + RESIDUE_A, Y, Z, SUM = PRIME_REGISTER_SUM };

static const struct prime *const prime = &prime_session;

/* Leaves the product in PRIME_REGISTER_SUM, and the residues as they were. */
static void multiply(const struct weierstrass *curve, struct natural odd_scalar, const struct point *point,
                     uint32_t factor)
{
    const struct prime_curve *tables = curve->tables;
    if (point == NULL && tables->comb.routine != 0) {
        prime_comb_multiply(prime, tables, odd_scalar, factor);
        return;
    }
    prime_point_load(prime, PRIME_REGISTER_SUM, point != NULL ? point->x : curve->base_x,
                     point != NULL ? point->y : curve->base_y, factor);
    prime_point_multiply(prime, odd_scalar);
}

void projective_multiply(const struct weierstrass *curve, struct natural odd_scalar, const struct point *point,
                         struct natural z)
{
    prime_set_curve(prime, curve->tables);
    prime_write(prime, register_of(RESIDUE_D), z, 0); /* Any random residue will do, so it needs no conversion. */
    multiply(curve, odd_scalar, point, register_of(RESIDUE_D));
    PRIME_EXECUTE(prime, PRIME_COPY(X, SUM + PRIME_X), PRIME_COPY(Y, SUM + PRIME_Y), PRIME_COPY(Z, SUM + PRIME_Z));
}

bool projective_has_taken(const struct weierstrass *curve, struct natural odd_scalar)
{
    const struct prime_curve *tables = curve->tables;
    return prime_has_taken(prime, odd_scalar, &tables->comb);
}

void projective_combine(const struct weierstrass *curve, struct natural base_scalar, struct natural scalar,
                        const struct point *point)
{
    const uint32_t result = register_of(RESIDUE_A);
    prime_set_curve(prime, curve->tables);
    multiply(curve, scalar, point, PRIME_REGISTER_ONE);
    prime_point_copy(prime, result, PRIME_REGISTER_SUM);
    multiply(curve, base_scalar, NULL, PRIME_REGISTER_ONE);
    prime_point_add(prime, result);
    prime_point_copy(prime, result, PRIME_REGISTER_SUM);
}

void projective_store(const struct weierstrass *curve, struct point *point)
{
    (void)curve;
    session_store_point(point->x, point->y);
}

bool projective_store_x(const struct weierstrass *curve, uint32_t *x, uint32_t *copy)
{
    session_store_x(x);
    memcpy(copy, x, WORDS_FOR(curve->prime.value.bits) * sizeof *x);
    return prime_completes_point(prime, x);
}

bool weierstrass_contains(const struct weierstrass *curve, const struct point *point)
{
    return prime_is_on_curve(prime, point->x, point->y, curve->a, curve->b);
}
