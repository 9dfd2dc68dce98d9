#include "arithmetic/weierstrass.h"

#include <string.h>

static void load(enum residue out, const struct weierstrass *curve, const uint32_t *words)
{
    modular_load(out, (struct natural){words, curve->prime.value.bits});
}

static bool is_zero(const struct weierstrass *curve, enum residue in)
{
    uint32_t value[CURVE_MAX_WORDS];
    modular_store(value, in);
    return natural_is_zero(value, WORDS_FOR(curve->prime.value.bits));
}

static bool is_on_curve(const struct weierstrass *curve, const struct point *point)
{
    load(RESIDUE_A, curve, point->x);
    modular_multiply(RESIDUE_B, RESIDUE_A, RESIDUE_A);
    load(RESIDUE_C, curve, curve->a);
    modular_add(RESIDUE_B, RESIDUE_B, RESIDUE_C);
    modular_multiply(RESIDUE_B, RESIDUE_B, RESIDUE_A);
    load(RESIDUE_C, curve, curve->b);
    modular_add(RESIDUE_B, RESIDUE_B, RESIDUE_C);
    load(RESIDUE_A, curve, point->y);
    modular_multiply(RESIDUE_A, RESIDUE_A, RESIDUE_A);
    modular_subtract(RESIDUE_A, RESIDUE_A, RESIDUE_B);
    return is_zero(curve, RESIDUE_A);
}

/* Infinity becomes (0, 0), which is on no curve with b != 0. */
static void store_affine(struct point *point)
{
    memset(point, 0, sizeof *point);
    modular_invert(RESIDUE_D, RESIDUE_C);
    modular_multiply(RESIDUE_A, RESIDUE_A, RESIDUE_D);
    modular_multiply(RESIDUE_B, RESIDUE_B, RESIDUE_D);
    modular_store(point->x, RESIDUE_A);
    modular_store(point->y, RESIDUE_B);
}

static enum status check(const struct curve *curve, const struct point *point)
{
    const struct weierstrass *field = curve->field;
    const uint32_t *prime = field->prime.value.words;
    const size_t count = WORDS_FOR(curve->field_bits);
    if (!natural_less(point->x, prime, count) || !natural_less(point->y, prime, count)) {
        return STATUS_BAD_POINT;
    }
    modular_enter(&field->prime);
    return modular_verdict(is_on_curve(field, point), STATUS_BAD_POINT);
}

static enum status multiply(const struct curve *curve, const uint32_t *scalar, const struct point *point,
                            struct point *result, const struct errand *errand)
{
    const struct weierstrass *field = curve->field;
    struct curve_blinding blinding;
    const enum status status = curve_blind(curve, scalar, &blinding);
    if (status != STATUS_OK) {
        return status;
    }
    modular_enter(&field->prime);
    modular_set_errand(errand);
    projective_multiply(field, (struct natural){blinding.scalar, CURVE_BLINDED_BITS(curve->order.value.bits)}, point,
                        (struct natural){blinding.z, curve->field_bits});
    store_affine(result);
    modular_set_errand(NULL);
    return modular_verdict(is_on_curve(field, result), STATUS_FAULT);
}

/* Adds the order to an even scalar. */
static struct natural make_odd(uint32_t *out, const uint32_t *scalar, struct natural order)
{
    const uint32_t even = ~scalar[0] & 1u;
    natural_add_multiple(out, scalar, order.words, WORDS_FOR(order.bits), &even, 1);
    return (struct natural){out, order.bits + 1};
}

/* Whether x is the affine coordinate, which is RESIDUE_A / RESIDUE_C. Comparing A with x C needs no inversion. */
static bool is_affine_x(const struct weierstrass *curve, const uint32_t *x)
{
    load(RESIDUE_B, curve, x);
    modular_multiply(RESIDUE_B, RESIDUE_B, RESIDUE_C);
    modular_subtract(RESIDUE_B, RESIDUE_B, RESIDUE_A);
    return is_zero(curve, RESIDUE_B);
}

static void widen(uint32_t out[CURVE_MAX_WORDS], struct natural number)
{
    for (uint32_t i = 0; i < CURVE_MAX_WORDS; i++) {
        out[i] = number_word(number, i);
    }
}

static enum status verify(const struct curve *curve, const uint32_t *base_scalar, const uint32_t *scalar,
                          const struct point *point, const uint32_t *r)
{
    const struct weierstrass *field = curve->field;
    const struct natural order = curve->order.value;
    uint32_t odd[2][CURVE_MAX_WORDS + 1];
    modular_enter(&field->prime);
    projective_combine(field, make_odd(odd[0], base_scalar, order), make_odd(odd[1], scalar, order), point);

    /* x may be r, or r plus the order. */
    uint32_t prime[CURVE_MAX_WORDS];
    uint32_t step[CURVE_MAX_WORDS];
    uint32_t x[CURVE_MAX_WORDS];
    widen(prime, field->prime.value);
    widen(step, order);
    widen(x, (struct natural){r, order.bits});
    bool matches = false;
    for (; !matches && natural_less(x, prime, CURVE_MAX_WORDS); natural_add(x, x, step, CURVE_MAX_WORDS)) {
        matches = is_affine_x(field, x);
    }
    return modular_verdict(matches && !is_zero(field, RESIDUE_C), STATUS_INVALID_SIGNATURE);
}

const struct curve_arithmetic weierstrass_arithmetic = {.check = check, .multiply = multiply, .verify = verify};
